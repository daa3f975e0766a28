"""Chooses the entry: the source file that starts the bot and sets its language."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from maklum_engine.messages import InputError, Message
from maklum_sandbox.intake.paths import format_path_list, quote_name
from maklum_sandbox.intake.planners import PLANNERS, Planner
from maklum_sandbox.intake.project import Project, get_stem, is_test_path

_TOOL_FILE = re.compile(r"(?:^|/)(?:setup\.py|noxfile\.py|build\.rs)$|\.(?:config|d)\.[cm]?[jt]s$")
_PROTOCOL_USE = re.compile(r"""["'`](?:\\n)?ready\b|^[ \t]*+(?:maklum_engine\.)?run\(""", re.MULTILINE)
_PROTOCOL_WORD = re.compile(r"ready|maklum|choose|\bsow\b", re.IGNORECASE)
_WORD = re.compile(r"\w++")


class _Candidate(NamedTuple):
    """Each flag is false for the better candidate, so that tuples of them sort the best first."""

    path: str
    depth: int
    is_auxiliary: bool
    """A test, or a file that a build tool runs."""
    is_module: bool
    lacks_main: bool
    is_imported: bool
    is_undeclared: bool
    """No project file names it."""
    is_unnamed: bool
    """Its stem is not `bot`, `main` or another of the language's entry names."""
    lacks_protocol: bool
    lacks_project_file: bool
    is_unrelated: bool
    """It cannot speak the protocol, as with the `main.py` that an IDE generates."""


def find_entry(project: Project) -> str:
    """Raise InputError if `project` has no candidate, or several equally good ones."""
    families: defaultdict[str, list[str]] = defaultdict(list)
    for path in project.texts:
        if language := project.get_language(path):
            # C and C++ link together, and JavaScript and TypeScript import each other.
            families[language.name if language.entry.rule == "file" else language.entry.rule].append(path)
    sources = [path for paths in families.values() for path in paths]
    if len(sources) == 1:
        return sources[0]
    if not sources:
        raise InputError(
            Message(
                "There is no source file. Found: %(found)s. Expected a name ending in one of %(suffixes)s.",
                {"found": format_path_list(project.paths), "suffixes": " ".join(project.languages_by_suffix)},
            )
        )
    candidates = [candidate for paths in families.values() for candidate in _find_family_entries(project, paths)]
    best_paths = [candidate.path for candidate in _find_minima(_remove_unrelated(candidates), _rank_across_languages)]
    if len(best_paths) == 1:
        return best_paths[0]
    for path in best_paths or sources:
        if "\0" in project.texts[path]:
            raise build_encoding_error(path)
    if not best_paths:
        raise InputError(
            Message(
                "There is no entry file. Found: %(found)s. Expected one with main, or named bot.* or main.*.",
                {"found": format_path_list(sources)},
            )
        )
    raise InputError(
        Message(
            "There are several possible entry files: %(found)s. Expected only one named bot.* or main.*.",
            {"found": format_path_list(best_paths)},
        )
    )


def build_encoding_error(path: str) -> InputError:
    return InputError(
        Message("%(name)s is not UTF-8 text. Save it as plain text in UTF-8.", {"name": quote_name(path)})
    )


def _find_family_entries(project: Project, paths: Collection[str]) -> list[_Candidate]:
    language = project.get_language(next(iter(paths)))
    assert language
    planner = PLANNERS[language.entry.rule](project, language)
    candidates = _remove_unrelated(_describe_candidates(planner, paths))
    if len(candidates) > 1:
        candidates = [item for item in candidates if not (item.is_module and item.is_unnamed and item.is_undeclared)]

    def rank_candidate(candidate: _Candidate) -> tuple[int, ...]:
        preferences = {
            "declared": candidate.is_undeclared,
            "named": candidate.is_unnamed,
            "depth": candidate.depth,
            # A trainer or a test script may import `bot`, so that counts against `bot` only beside `main`.
            "unnamed_import": candidate.is_unnamed and candidate.is_imported,
        }
        tie_breaks = candidate.is_imported, candidate.lacks_main, candidate.lacks_protocol
        return candidate.is_module, candidate.is_auxiliary, *map(preferences.__getitem__, planner.ranking), *tie_breaks

    # A test is the entry only if nothing else can be, as when a student's package is called `test`.
    return _find_minima(
        [item for item in candidates if not item.is_auxiliary and not item.is_module]
        or [item for item in candidates if not (item.is_auxiliary and item.is_unnamed)]
        or candidates,
        rank_candidate,
    )


def _describe_candidates(planner: Planner, paths: Collection[str]) -> list[_Candidate]:
    project, rule = planner.project, planner.language.entry
    named_paths = {path for path in paths if get_stem(path).lower() in rule.names}
    named_depth = min((path.count("/") for path in named_paths), default=None)
    # A project file below `bot.*` belongs to a library or a tool.
    declared_paths = {
        path
        for path, project_file in planner.find_declared_entries().items()
        if named_depth is None or project_file.count("/") <= named_depth
    }
    imported_paths = planner.find_imported_paths([path for path in paths if not is_test_path(path)])
    has_project_file = any(posixpath.basename(path) in rule.project_files for path in project.paths)
    name_counts = Counter(word for path in paths for word in _list_name_words(path))
    candidates = []
    for path in paths:
        has_main = planner.has_main(path)
        candidates.append(
            _Candidate(
                path,
                depth=path.count("/"),
                is_auxiliary=path not in declared_paths and (is_test_path(path) or bool(_TOOL_FILE.search(path))),
                is_module=not has_main and (planner.requires_main() or path in imported_paths),
                lacks_main=not has_main,
                is_imported=path in imported_paths,
                is_undeclared=path not in declared_paths,
                is_unnamed=path not in named_paths,
                lacks_protocol=not _PROTOCOL_USE.search(project.texts[path]),
                lacks_project_file=not has_project_file,
                is_unrelated=(len(paths) == 1 or not planner.links_by_symbol)
                and _is_unrelated(path, project.texts[path], name_counts),
            )
        )
    return candidates


def _list_name_words(path: str) -> set[str]:
    return set(_WORD.findall(posixpath.splitext(path)[0]))


def _is_unrelated(path: str, text: str, name_counts: Counter[str]) -> bool:
    """Whether `text` contains no word of the protocol, and no word of another source file's path.

    `name_counts` has the number of source files whose path contains each word.
    """
    own_words = _list_name_words(path)
    return not _PROTOCOL_WORD.search(text) and not any(
        name_counts[word] > (word in own_words) for word in set(_WORD.findall(text))
    )


def _remove_unrelated(candidates: list[_Candidate]) -> list[_Candidate]:
    """Return `candidates` unchanged unless one of them is a program that uses the protocol."""
    if all(item.is_auxiliary or item.is_module or item.lacks_protocol for item in candidates):
        return candidates
    return [item for item in candidates if not (item.is_unrelated and item.lacks_protocol)]


def _rank_across_languages(candidate: _Candidate) -> tuple[int, ...]:
    if candidate.is_unnamed and candidate.is_undeclared:
        preference = 2, candidate.is_module, candidate.lacks_project_file, candidate.lacks_protocol, candidate.depth
        return candidate.is_auxiliary, *preference
    return candidate.is_auxiliary, 1, candidate.depth, candidate.is_unnamed


def _find_minima(candidates: list[_Candidate], get_rank: Callable[[_Candidate], tuple[int, ...]]) -> list[_Candidate]:
    best_rank = min(map(get_rank, candidates), default=None)
    return [candidate for candidate in candidates if get_rank(candidate) == best_rank]
