"""The entry rule `file`, which the other rules extend."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from maklum_sandbox.intake.libraries import NodePackage
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.project import Project, get_stem, get_suffix, is_test_path
from maklum_sandbox.languages import Language

MAX_SEARCH_PATHS = 50
"""Bounds the length of a command that lists include directories, import roots or jars."""


def format_path_argument(path: str) -> str:
    """Prefix `path`, so that no tool parses it as an option."""
    return f"./{path}"


def sort_by_depth(paths: Iterable[str]) -> list[str]:
    return sorted(set(paths), key=lambda path: (path.count("/"), path))


class Planner:
    """A recipe depends on the normalized files alone, so that equal content hashes have equal recipes."""

    ranking: tuple[str, ...] = ("declared", "named", "unnamed_import", "depth")
    """The order in which `entry.find_entry` compares candidates."""
    links_by_symbol = False
    """Whether a file can call another without naming it or its directory."""

    def __init__(self, project: Project, language: Language) -> None:
        self.project = project
        self.language = language

    def requires_main(self) -> bool:
        """Whether a file without `main` cannot be run, as opposed to a script, which runs from its first line."""
        return bool(self.language.build_command and self.language.entry.main_pattern)

    def has_main(self, path: str) -> bool:
        pattern = self.language.entry.main_pattern
        return bool(pattern and pattern.search(self.project.texts[path]))

    def find_declared_entries(self) -> dict[str, str]:
        """Return each entry that a project file names, with the path of that project file."""
        return {}

    def list_imported_names(self, text: str) -> Iterable[str]:
        pattern = self.language.entry.import_pattern
        return (get_stem(match["name"] or "") for match in pattern.finditer(text)) if pattern else ()

    def find_imported_paths(self, paths: Collection[str]) -> set[str]:
        """Return those of `paths` whose stem another of them imports."""
        importers = defaultdict(set)
        for path in paths:
            for name in self.list_imported_names(self.project.texts[path]):
                importers[name].add(path)
        return {path for path in paths if importers[get_stem(path)] - {path}}

    def select_language(self, entry: str) -> Language:
        return self.language

    def get_entry_stem(self, first_chunk: bytes) -> str:
        """Return the stem that the entry gets if it is the only source file."""
        return "bot"

    def find_libraries(self, entry: str, list_packages: Callable[[], list[NodePackage]]) -> dict[int, str]:
        """Return the path of each excluded file that the bot needs, by member index."""
        return {}

    def list_sources(self) -> list[str]:
        return [path for path in self.project.texts if get_suffix(path) in self.language.suffixes]

    def list_unused_tests(self, entry: str) -> list[str]:
        return [] if is_test_path(entry) else [*filter(is_test_path, self.list_sources())]

    def create_recipe(self, entry: str) -> Recipe:
        if not self.language.build_command:
            return Recipe(format_path_argument(entry))
        tests = set(self.list_unused_tests(entry))
        sources = tuple(format_path_argument(path) for path in self.list_sources() if path not in tests)
        return Recipe(format_path_argument(entry), self.language.build_command, sources)

    def list_ancestors(self, path: str) -> list[str]:
        """Return the directories that contain `path`, deepest first. The root is the empty string."""
        directories = []
        while path:
            directories.append(path := posixpath.dirname(path))
        return directories
