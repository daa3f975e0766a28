"""The entry rule `go`: the entry's package is built, within its module if it has one."""

import posixpath
import re

from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.planners.base import Planner, format_path_argument

_IGNORE_CONSTRAINT = re.compile(r"^//go:build ignore\b", re.MULTILINE)


class GoPlanner(Planner):
    links_by_symbol = True

    def has_main(self, path: str) -> bool:
        return super().has_main(path) and not self._is_ignored(path)

    def list_unused_tests(self, entry: str) -> list[str]:
        return [path for path in self.list_sources() if path.endswith("_test.go") and path != entry]

    def create_recipe(self, entry: str) -> Recipe:
        package = posixpath.dirname(entry)
        modules = [path for path in self.list_ancestors(entry) if posixpath.join(path, "go.mod") in self.project.paths]
        other_files = [
            path
            for path in self.list_sources()
            if posixpath.dirname(path) == package and path != entry
            if not (path.endswith("_test.go") or self._is_ignored(path))
        ]
        # Only a module's package obeys build constraints, and only a list of files can omit a second program.
        if modules and not any(map(self.has_main, other_files)):
            sources = ["."]
        else:
            paths = [entry, *(path for path in other_files if not self.has_main(path))]
            sources = [format_path_argument(posixpath.basename(path)) for path in paths]
        return Recipe(format_path_argument(entry), self.language.build_command, tuple(sources), directory=package)

    def _is_ignored(self, path: str) -> bool:
        return bool(_IGNORE_CONSTRAINT.search(self.project.texts[path]))
