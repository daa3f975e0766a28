"""Selects the bot's files among a container's members. No file is read whole before the limits pass."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import IO, NamedTuple

from maklum_engine.messages import InputError, Message
from maklum_sandbox.intake import exclusions, limits
from maklum_sandbox.intake.archives import Container
from maklum_sandbox.intake.libraries import NodePackage, find_vendored_crate_paths, read_node_packages
from maklum_sandbox.intake.manifest import Exclusion, ExclusionReason
from maklum_sandbox.intake.paths import normalize_path, quote_name
from maklum_sandbox.intake.project import HEADER_SUFFIXES, Project, get_suffix
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.limits import MB

_MAX_NAME_CHARACTERS = 1024
_MAX_TEXT_BYTES = 8 * MB
"""For all of the texts of a Project, because the rules run in the web process."""
_MAX_EXCLUSIONS = 200
_PROJECT_FILES = ("Cargo.toml", "package.json", "pyproject.toml", "tsconfig.json")


class _Candidate(NamedTuple):
    path: str
    size: int
    is_regular: bool


class Selection:
    """Each mapping is keyed by member index."""

    def __init__(self, container: Container) -> None:
        self.paths: dict[int, str] = {}
        """The selected files, relative to the directory that they all share."""
        self.library_indexes: set[int] = set()
        self._container = container
        self._languages = LANGUAGES.index_by_suffix()
        self._candidates = _list_candidates(container)
        self._causes: dict[int, exclusions.Cause] = {}
        self._texts: dict[int, str] = {}
        self._root_prefix = ""

    def list_own_indexes(self) -> list[int]:
        return [index for index in self.paths if index not in self.library_indexes]

    def build_project(self) -> Project:
        texts = {path: self._texts[index] for index, path in self.paths.items() if index in self._texts}
        return Project(set(self.paths.values()), dict(sorted(texts.items())), self._languages)

    def list_packages(self) -> list[NodePackage]:
        """Return the packages in `node_modules` directories."""
        paths = {
            index: self._candidates[index].path.removeprefix(self._root_prefix)
            for index, (_, reason) in self._causes.items()
            if reason == ExclusionReason.UNUSED_LIBRARY and self._candidates[index].is_regular
        }
        return read_node_packages(self._container, paths)

    def add_libraries(self, paths: Mapping[int, str]) -> None:
        self.paths |= paths
        self.library_indexes.update(paths)
        self._validate_size(self.paths)

    def list_exclusions(self) -> tuple[Exclusion, ...]:
        counts = Counter(
            (path.removeprefix(self._root_prefix) + ("" if path == self._candidates[index].path else "/"), reason)
            for index, (path, reason) in self._causes.items()
            if index not in self.paths
        )
        largest_groups = sorted(counts.most_common(_MAX_EXCLUSIONS))
        return tuple(Exclusion(quote_name(path), reason, count) for (path, reason), count in largest_groups)

    def apply_exclusions(self) -> None:
        all_paths = {index: candidate.path for index, candidate in self._candidates.items()}
        self._exclude_paths(exclusions.find_excluded_paths(all_paths.values()))
        vendored_paths = find_vendored_crate_paths(
            all_paths.values(), {all_paths[index]: path for index, (path, _) in self._causes.items()}
        )
        self.library_indexes = {index for index, path in all_paths.items() if path in vendored_paths}
        self._exclude_by_content()
        texts = {all_paths[index]: text for index, text in self._texts.items()}
        self._exclude_paths(exclusions.find_typescript_output(all_paths.values(), texts))

        indexes = [index for index in all_paths if index not in self._causes or index in self.library_indexes]
        if not indexes:
            raise InputError(Message("The upload contains no files other than hidden files and build output."))
        self._validate_size(indexes)
        for index in indexes:
            if not self._candidates[index].is_regular:
                values = {"path": quote_name(all_paths[index])}
                raise InputError(Message("%(path)s is a link or a device. Only regular files are allowed.", values))
        root = posixpath.commonpath([posixpath.dirname(all_paths[index]) for index in indexes])
        self._root_prefix = root and f"{root}/"
        self.paths = {index: all_paths[index].removeprefix(self._root_prefix) for index in indexes}

    def _exclude_paths(self, causes: Mapping[str, exclusions.Cause]) -> None:
        new_causes = {index: causes[path] for index, (path, _, _) in self._candidates.items() if path in causes}
        self._causes = new_causes | self._causes

    def _exclude_by_content(self) -> None:
        """Also read the texts, as each walk of a tar decompresses all of it."""
        paths = {
            index: path
            for index, (path, _, is_regular) in self._candidates.items()
            if is_regular and index not in self._causes and index not in self.library_indexes
        }
        languages = {index: self._languages.get(get_suffix(path)) for index, path in paths.items()}
        code_indexes = {index for index in paths if languages[index] or get_suffix(paths[index]) in HEADER_SUFFIXES}
        text_indexes = code_indexes | {index for index in paths if posixpath.basename(paths[index]) in _PROJECT_FILES}
        self._validate_size(text_indexes)
        byte_limits = _allocate_bytes({index: self._candidates[index].size for index in text_indexes})
        reasons = {}
        for index, member in enumerate(self._container()):
            if index in paths:
                with member.open() as file:
                    if index in text_indexes:
                        self._texts[index] = _read_text(file, byte_limits[index])
                    else:
                        reasons[index] = exclusions.classify_content(
                            paths[index], file.read(exclusions.SIGNATURE_BYTES)
                        )
        kept_reasons: set[ExclusionReason | None] = {None}
        # A bot may use match records as an opening book, and a script may execute a program that it brings.
        if any("json" in self._texts[index].lower() for index in code_indexes):
            kept_reasons.add(ExclusionReason.RECORD)
        if any(language and not language.build_command for language in languages.values()):
            kept_reasons.add(ExclusionReason.BUILD_OUTPUT)
        for index, reason in reasons.items():
            if reason and reason not in kept_reasons:
                self._causes[index] = paths[index], reason

    def _validate_size(self, indexes: Collection[int]) -> None:
        candidates = [self._candidates[index] for index in indexes]
        if sum(candidate.size for candidate in candidates) > limits.MAX_UNPACKED_BYTES:
            raise limits.build_unpacked_size_error(limits.DirectoryTally((path, size) for path, size, _ in candidates))
        if len(candidates) > limits.MAX_FILES:
            counts = limits.DirectoryTally((candidate.path, 1) for candidate in candidates)
            raise limits.build_file_count_error(limits.MAX_FILES, counts)


def select_files(container: Container) -> Selection:
    selection = Selection(container)
    selection.apply_exclusions()
    return selection


def _list_candidates(container: Container) -> dict[int, _Candidate]:
    candidates = {}
    for index, member in enumerate(container()):
        if len(member.name) > _MAX_NAME_CHARACTERS:
            raise limits.build_path_length_error(member.name)
        if (path := normalize_path(member.name)).name:
            candidates[index] = _Candidate(str(path), member.size, member.is_regular)
    return candidates


def _allocate_bytes(sizes: Mapping[int, int]) -> dict[int, int]:
    """Divide _MAX_TEXT_BYTES so that only the largest files are truncated."""
    byte_limits, remaining_bytes = {}, _MAX_TEXT_BYTES
    for position, index in enumerate(sorted(sizes, key=sizes.__getitem__)):
        byte_limits[index] = min(sizes[index], remaining_bytes // (len(sizes) - position))
        remaining_bytes -= byte_limits[index]
    return byte_limits


def _read_text(file: IO[bytes], byte_limit: int) -> str:
    """Return the start and the end of `file`, where imports and `main` usually are."""
    head, tail_size, tail = file.read(byte_limit // 2), byte_limit - byte_limit // 2, b""
    chunks: Iterable[bytes] = iter(partial(file.read, MB), b"")
    for chunk in chunks:
        tail = (tail + chunk)[-tail_size:]
    return (head + tail).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
