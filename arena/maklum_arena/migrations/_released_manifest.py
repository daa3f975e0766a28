"""Computes the manifest of an upload that was stored without one, by the intake rules that accepted it.

The rules are a frozen copy: they define the stored content hashes, so they must not follow `maklum_sandbox.intake`.
Only the archive reading and the hash function, which stored manifests also depend on, are imported.
"""

import posixpath
import re
import unicodedata
from pathlib import PurePosixPath
from typing import IO, Any

from maklum_engine.messages import InputError
from maklum_sandbox.intake.archives import CORRUPTION_ERRORS, Container, detect_container_type, open_container
from maklum_sandbox.intake.manifest import ManifestFile
from maklum_sandbox.intake.source import compute_content_hash, read_files, read_first_chunk

_LANGUAGES = {
    ".py": "python",
    **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
    ".c": "c",
    **dict.fromkeys((".cpp", ".cc", ".cxx"), "cpp"),
    ".rs": "rust",
    ".java": "java",
}
_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")
_IGNORED_DIRECTORIES = {"__macosx", "__pycache__", "node_modules", "target", "venv"}
_COMPILE_COMMANDS = {
    "c": "gcc -O2 -std=gnu2x -pthread -I. -o {out}/bot {sources} -lm",
    "cpp": "g++ -O2 -std=gnu++20 -pthread -I. -o {out}/bot {sources}",
    "rust": "rustc -O --edition 2024 --crate-name bot -C linker=gcc -C strip=debuginfo -o {out}/bot {entry}",
    "java": "javac -J-Xmx512m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData "
    "-encoding UTF-8 -proc:none -d {out} {sources}",
}
_C_TOKENS = re.compile(
    rb"""
    ^[ \t]*+\#[ \t]*+ (?: (?P<if>if) | (?P<endif>endif) | include[ \t]*+"(?P<include>[^"\n]++)" )
    | (?P<main> ^(?:\w++[ \t]++){0,2} main\s*+\( )
    | //[^\n]*+ | /\*.*?(?:\*/|\Z) | "(?:\\.|[^"\\\n])*+"?
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_JAVA_PACKAGE = re.compile(r"^[ \t]*+package[ \t]++(\w[^\s;\0]{0,500}+)[ \t]*+;", re.MULTILINE)
_JAVA_TOKENS = re.compile(
    r"""
      //[^\n]* | /\*.*?(?:\*/|\Z) | \"\"\".*?(?:\"\"\"|\Z) | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'?
    | (?P<brace>[{}])
    | \b(?P<public>public)\b
    | \b(?:class|interface|enum|record)\s++(?P<type>[^\s{}<(/\\:]++)
    | \b(?P<main>void\s++main)\b
    """,
    re.VERBOSE | re.DOTALL,
)


def compute_released_manifest(file: IO[bytes], filename: str, sha256: str) -> dict[str, Any] | None:
    """Return the manifest as JSON, or None if `file` is corrupt and does not have the content hash `sha256`."""
    name = re.split(r"[/\\:]", filename.encode(errors="replace").decode())[-1].lstrip(".")
    data = file.read()
    try:
        container_type = detect_container_type(data, name)
        container = open_container(data, container_type, name)
        files, entry = _select_files(container)
        if compute_content_hash(container, files) != sha256:
            return None
    except (*CORRUPTION_ERRORS, InputError):
        return None
    language = _LANGUAGES[entry.suffix]
    recipe = {"entry": f"./{entry}", "compile": _COMPILE_COMMANDS.get(language, ""), "sources": [], "renames": {}}
    if language in ("c", "cpp"):
        recipe["sources"] = _select_c_sources(container, files, str(entry))
    elif language == "java":
        recipe |= _plan_java(container, files, entry)
    return {
        "format": 1,
        "language": language,
        "entry": str(entry),
        "sha256": sha256,
        "container": container_type,
        "files": [{"path": item.path, "member": item.member_index, "text": item.is_text} for item in files],
        "recipe": recipe,
    }


def _select_files(container: Container) -> tuple[list[ManifestFile], PurePosixPath]:
    """Return the files and the entry. Raise ValueError if there is no entry."""
    paths = {}
    for index, member in enumerate(container()):
        path = PurePosixPath(unicodedata.normalize("NFC", member.name.replace("\\", "/")))
        if path.name and not _is_ignored(path):
            paths[index] = path.with_suffix(path.suffix.lower()) if path.suffix.lower() in _LANGUAGES else path
    wrapper = posixpath.commonpath([path.parent for path in paths.values()])
    paths = {index: path.relative_to(wrapper) for index, path in paths.items()}
    sources = {index: path for index, path in paths.items() if path.suffix in _LANGUAGES}
    if len(sources) == 1:
        index, entry = sources.popitem()
        code = read_first_chunk(container, [ManifestFile(str(entry), index, True)], str(entry))
        stem = _find_java_class(code.decode(errors="replace")) if entry.suffix == ".java" else "bot"
        paths[index] = entry = entry.with_stem(stem)
    else:
        candidates = [path for path in sources.values() if path.stem.lower() in ("bot", "main")]
        entry = min(candidates, key=lambda path: len(path.parts))
    text_suffixes = {*_LANGUAGES, *_HEADER_SUFFIXES}
    files = (ManifestFile(str(path), index, path.suffix.lower() in text_suffixes) for index, path in paths.items())
    return sorted(files), entry


def _is_ignored(path: PurePosixPath) -> bool:
    name = path.name.lower()
    return (
        any(part.startswith(".") for part in path.parts)
        or name in ("thumbs.db", "desktop.ini")
        or name.endswith((".pyc", ".class", ".o", "~"))
        or any(part.lower() in _IGNORED_DIRECTORIES for part in path.parts[:-1])
    )


def _select_c_sources(container: Container, files: list[ManifestFile], entry: str) -> list[str]:
    suffixes = (".c",) if entry.endswith(".c") else (".c", ".cpp", ".cc", ".cxx")
    code_files = [file for file in files if PurePosixPath(file.path).suffix in suffixes + _HEADER_SUFFIXES]
    included_names = set()
    main_depths: dict[str, set[int]] = {file.path: set() for file in code_files}
    for path, chunks in read_files(container, code_files):
        depth = 0
        for token in _C_TOKENS.finditer(b"".join(chunks)):
            depth += (token.lastgroup == "if") - (token.lastgroup == "endif")
            if token.lastgroup == "include":
                included_names.add(token["include"].decode(errors="replace").rpartition("/")[2])
            elif token.lastgroup == "main":
                main_depths[path].add(depth)
    arguments = ["../line_buffering.c"]
    for path, depths in main_depths.items():
        is_compiled = path.endswith(suffixes) and PurePosixPath(path).name not in included_names
        if main_depths[entry]:
            is_compiled = path == entry or (is_compiled and 0 not in depths)
        if is_compiled:
            arguments += ["-x", "c" if path.endswith(".c") else "c++", f"./{path}"]
    return arguments


def _plan_java(container: Container, files: list[ManifestFile], entry: PurePosixPath) -> dict[str, Any]:
    entry_files = read_files(container, [file for file in files if file.path == str(entry)])
    code = b"".join(chunk for _, chunks in entry_files for chunk in chunks).decode(errors="replace")
    class_name = _find_java_class(code)[:60]
    renamed_entry = str(entry.with_stem(class_name))
    is_taken = any(f"{file.path}/".startswith(f"{renamed_entry}/") for file in files)
    renames = {} if is_taken else {str(entry): renamed_entry}
    sources = sorted(renames.get(file.path, file.path) for file in files if file.path.endswith(".java"))
    package = _JAVA_PACKAGE.search(code)
    main_class = f"{package[1]}.{class_name}" if package else class_name
    return {"entry": main_class, "sources": [f"./{path}" for path in sources], "renames": renames}


def _find_java_class(code: str) -> str:
    """Return the public top-level type, or else the type that contains `main`."""
    depth, is_public, current_type, main_type = 0, False, "Bot", None
    for token in _JAVA_TOKENS.finditer(code):
        if token["brace"]:
            depth += 1 if token["brace"] == "{" else -1
            is_public = False
        elif token["main"] and depth == 1:
            main_type = main_type or current_type
        elif token["public"]:
            is_public = True
        elif token["type"] and depth == 0 and token["type"].replace("$", "_").isidentifier():
            current_type = token["type"]
            if is_public:
                return current_type
    return main_type or "Bot"
