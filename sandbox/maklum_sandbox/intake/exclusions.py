"""Identifies the files of a new upload that are not the bot's: environments, build output, replays and records.

Each is identified by its contents, because a bot may use the same names for its own packages and data.
"""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from maklum_sandbox.intake.manifest import ExclusionReason

LIBRARY_MARKER = "NOT_UPLOADED.txt"
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta/history", "bin/activate", "Scripts/activate.bat")
_BUILD_MARKERS = ("CACHEDIR.TAG", "CMakeCache.txt", "meson-private/coredata.dat", "maven-archiver/pom.properties")
_DIRECTORY_MARKERS = {
    **dict.fromkeys(_ENVIRONMENT_MARKERS, ExclusionReason.ENVIRONMENT),
    **dict.fromkeys(_BUILD_MARKERS, ExclusionReason.BUILD_OUTPUT),
    LIBRARY_MARKER: ExclusionReason.PROVIDED_LIBRARY,
}
"""A directory that contains one of these paths is excluded, unless it is a project's root."""
_MARKER_SUFFIXES = tuple(f"/{marker}" for marker in _DIRECTORY_MARKERS)
_OUTPUT_DIRECTORIES = {
    **dict.fromkeys(("Cargo.toml", "pom.xml", "build.sbt"), "target"),
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), "build"),
}
"""A project file, and the sibling directory that its build tool writes."""
_ROOT_CONTENTS = {
    "pyvenv.cfg": ("pyvenv.cfg", "conda-meta", "bin", "lib", "lib64", "Scripts", "Lib", "Include"),
    "CMakeCache.txt": ("CMakeCache.txt", "CMakeFiles", "cmake_install.cmake", "Makefile"),
}
"""What `python -m venv .` and `cmake .` add to a project's root."""
_GENERATED_DIRECTORY = re.compile(
    r"/(?:CMakeFiles|[^/]+\.dSYM|[^/]+\.egg-info|(?P<ide>nbproject|[^/]+\.xcodeproj)|(?P<msvc>[^/]+\.tlog))/"
)

_HIDDEN = re.compile(r"(?:^|/)\.[^/]*")
# VS Code's Code Runner saves the selected lines as tempCodeRunnerFile.*, beside the source file.
_SYSTEM_FILE = re.compile(
    r"(?:^|/)(?:__macosx(?=/)|thumbs\.db$|desktop\.ini$|tempCodeRunnerFile\.\w+$)|~$", re.IGNORECASE
)
_COMPILER_OUTPUT = re.compile(r"(?:^|/)__pycache__(?=/)|\.(?:pyc|class|o|tsbuildinfo)$", re.IGNORECASE)
_NODE_MODULES = re.compile(r"(?:^|/)node_modules(?=/|$)", re.IGNORECASE)
_NAME_RULES = (
    (_HIDDEN, ExclusionReason.HIDDEN),
    (_SYSTEM_FILE, ExclusionReason.SYSTEM_FILE),
    (_COMPILER_OUTPUT, ExclusionReason.BUILD_OUTPUT),
    (_NODE_MODULES, ExclusionReason.UNUSED_LIBRARY),
)

SIGNATURE_BYTES = 1024
# The Content-Security-Policy of templates/replay/file.html, which every release has written.
_REPLAY_SIGNATURE = re.compile(
    rb"\s*<!doctype html>.*content=\"default-src 'none'; script-src data: 'sha256-[^']+'; style-src data:; ", re.DOTALL
)
_RECORD_SIGNATURE = re.compile(rb'\s*\{\s*"format":\s*"maklum-(?:game|match|tournament)"')
_EXECUTABLE_SIGNATURE = re.compile(rb"\x7fELF|\xcf\xfa\xed\xfe|MZ.*This program cannot be run in DOS mode", re.DOTALL)
_SHARED_LIBRARY = re.compile(r"\.(?:so|dll|dylib)(?:\.|$)", re.IGNORECASE)
_OUTPUT_DIRECTORY_SETTING = re.compile(r'(?:^|[{,])[ \t]*+"outDir"\s*+:\s*+"([^"\n]++)"', re.MULTILINE)
_EMITTED_SUFFIX = re.compile(r"\.(?:d\.(?=[cm]?ts))?([cm]?)(?:js|(?<=\.d\.)ts)(?:\.map)?$")

type Cause = tuple[str, ExclusionReason]
"""The excluded file or directory that contains a path, and the reason."""


def classify_content(path: str, prefix: bytes) -> ExclusionReason | None:
    """`prefix` is the start of the file. The caller decides whether a record or an executable is needed."""
    if _REPLAY_SIGNATURE.match(prefix):
        return ExclusionReason.REPLAY
    if _RECORD_SIGNATURE.match(prefix):
        return ExclusionReason.RECORD
    if _EXECUTABLE_SIGNATURE.match(prefix) and not _SHARED_LIBRARY.search(path):
        return ExclusionReason.BUILD_OUTPUT
    return None


def is_skipped_directory(directory: Path) -> bool:
    """Whether no file in `directory` can be used, so that a directory walk need not enter it."""
    if "node_modules" in directory.parts[-4:] or directory.name == ".cargo":
        return False
    is_generated = any(
        (directory / marker).exists() for marker in (*_ENVIRONMENT_MARKERS, "CACHEDIR.TAG", LIBRARY_MARKER)
    )
    return is_generated or directory.name.startswith(".")


def find_excluded_paths(paths: Collection[str]) -> dict[str, Cause]:
    """Return the cause for each of the relative POSIX `paths` that its name or its directory excludes."""
    causes = {}
    for path in paths:
        if matches := [(match.end(), reason) for pattern, reason in _NAME_RULES if (match := pattern.search(path))]:
            end, reason = min(matches)
            causes[path] = path[:end], reason
    reasons = dict(_find_generated_prefixes([f"/{path}" for path in paths if path not in causes]))
    prefixes: list[str] = []
    for prefix in sorted(reasons):
        if not (prefixes and prefix.startswith(prefixes[-1])):
            prefixes.append(prefix)
    # No prefix contains another, so only the last one that sorts before a path can match it.
    for path in paths:
        if (index := bisect_right(prefixes, f"/{path}/")) and f"/{path}/".startswith(prefix := prefixes[index - 1]):
            causes[path] = prefix.strip("/"), reasons[prefix]
    return causes


def _find_generated_prefixes(paths: Collection[str]) -> Iterator[Cause]:
    """Yield each generated file or directory with a leading and a trailing slash. `paths` have a leading slash."""
    root_prefix = f"{posixpath.commonpath(list(paths) or ['/']).rstrip('/')}/"
    cmake_roots = {path.removesuffix("CMakeLists.txt") for path in paths if path.endswith("/CMakeLists.txt")}

    def is_project_root(directory: str) -> bool:
        return root_prefix.startswith(directory) or directory in cmake_roots

    for path in paths:
        parent, _, name = path.rpartition("/")
        if name in _OUTPUT_DIRECTORIES:
            yield f"{parent}/{_OUTPUT_DIRECTORIES[name]}/", ExclusionReason.BUILD_OUTPUT
        if match := _GENERATED_DIRECTORY.search(path):
            directory = path[: match.start() + 1]
            # Visual Studio writes a .tlog directory in each of its output directories.
            is_parent_generated = match["msvc"] and not is_project_root(directory)
            reason = ExclusionReason.IDE if match["ide"] else ExclusionReason.BUILD_OUTPUT
            yield directory if is_parent_generated else path[: match.end()], reason
        for marker, reason in _DIRECTORY_MARKERS.items() if path.endswith(_MARKER_SUFFIXES) else ():
            if path.endswith(f"/{marker}"):
                directory = path.removesuffix(marker)
                children = [f"{child}/" for child in _ROOT_CONTENTS.get(marker, ())]
                yield from ((directory + child, reason) for child in (children if is_project_root(directory) else [""]))


def find_typescript_output(paths: Iterable[str], texts: Mapping[str, str]) -> dict[str, Cause]:
    """Return what tsc wrote: the `outDir` of each tsconfig.json, and each `x.js` beside an `x.ts`."""
    sources = {path for path in texts if path.endswith((".ts", ".mts", ".cts")) and ".d." not in path[-7:]}
    causes: dict[str, Cause] = {}
    output_directories = set()
    for path, text in texts.items():
        if posixpath.basename(path) == "tsconfig.json" and (match := _OUTPUT_DIRECTORY_SETTING.search(text)):
            output_directories.add(posixpath.normpath(posixpath.join(posixpath.dirname(path), match[1])))
    source_prefixes = {source[: match.end()] for source in sources for match in re.finditer("/", source)}
    prefixes = tuple({f"{directory}/" for directory in output_directories} - source_prefixes)
    for path in paths if sources else ():
        if path.startswith(prefixes):
            causes[path] = next(filter(path.startswith, prefixes))[:-1], ExclusionReason.BUILD_OUTPUT
        elif (match := _EMITTED_SUFFIX.search(path)) and f"{path[: match.start()]}.{match[1]}ts" in sources:
            causes[path] = path, ExclusionReason.BUILD_OUTPUT
    return causes
