"""The entry rule `python`: imports work from the project's root and from the entry's directory, as in an IDE."""

import os
import posixpath
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator

from maklum_sandbox.intake.libraries import get_table, parse_toml_document
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.planners.base import Planner, format_path_argument
from maklum_sandbox.intake.project import get_stem, join_path

_IMPORT = re.compile(
    r"^[ \t]*+(?:from[ \t]++(?P<module>[^\s\0]{1,200}+)[ \t]*+)?import[ \t]++(?P<names>\([^()]{0,2000}+|[^\n#;]*+)",
    re.MULTILINE,
)
_RELATIVE_IMPORT = re.compile(r"^[ \t]*+from[ \t]*+\.", re.MULTILINE)
_SCRIPT = re.compile(r"(?P<module>[\w.]{1,200}):(?P<function>\w{1,100})")
_MAIN_GUARD = re.compile(r"^if __name__", re.MULTILINE)
_MAX_SCRIPTS = 20
_DEFAULT_PACKAGE = "bot_package"


class PythonPlanner(Planner):
    ranking = ("named", "declared", "unnamed_import", "depth")

    def find_declared_entries(self) -> dict[str, str]:
        return {
            path: project_file
            for project_file, module, _ in self._list_scripts()
            for root in (".", "src")
            for ending in (".py", "/__init__.py")
            if (path := join_path(posixpath.dirname(project_file), f"{root}/{module.replace('.', '/')}{ending}"))
            in self.project.paths
        }

    def list_imported_names(self, text: str) -> Iterator[str]:
        return (part for name in _list_imports(text) for part in name.split("."))

    def find_imported_paths(self, paths: Collection[str]) -> set[str]:
        packages = {path for path in paths if get_stem(path) == "__init__"}
        return super().find_imported_paths(paths) | (packages - self.find_declared_entries().keys())

    def create_recipe(self, entry: str) -> Recipe:
        text = self.project.texts[entry]
        roots = [directory or "." for directory in self.list_ancestors(entry)]
        if "src" not in roots and any(path.startswith("src/") for path in self.list_sources()):
            roots.append("src")
        function = None if _MAIN_GUARD.search(text) else self._find_script_function(text)
        is_module = function or _RELATIVE_IMPORT.search(text)
        module_parts = self._get_module_parts(entry)
        is_root_a_package = "__init__.py" in self.project.paths or "/" not in entry
        package = self._find_root_package() or (_DEFAULT_PACKAGE if is_module and is_root_a_package else "")
        options = ["-X", f"maklum_path={os.pathsep.join(roots)}"]
        if package:
            options += ["-X", f"maklum_package={package}"]
            if is_root_a_package and len(module_parts) == entry.count("/") + 1:
                module_parts.insert(0, package)
        module = ".".join(module_parts).removesuffix(".__init__")
        if function:
            code = f"import importlib; importlib.import_module({module!r}).{function}()"
            return Recipe(code, run_options=(*options, "-c"))
        if is_module:
            return Recipe(module, run_options=(*options, "-m"))
        return Recipe(format_path_argument(entry), run_options=tuple(options))

    def _get_module_parts(self, entry: str) -> list[str]:
        """Name the module from its outermost package that has `__init__.py`, or else from the root."""
        parts = entry.removesuffix(".py").split("/")
        starts = (
            index for index in range(len(parts)) if "/".join([*parts[:index], "__init__.py"]) in self.project.paths
        )
        return parts[max(next(starts, 0) - 1, 0) :]

    def _find_root_package(self) -> str:
        """Return the name that imports give the root. Intake has removed the directory that all files shared."""
        sources = self.list_sources()
        local_names = {part.removesuffix(".py") for path in sources for part in path.split("/")[:-1]}
        top_level_names = {path.split("/")[0].removesuffix(".py") for path in sources}
        external_names = {"maklum_engine", *sys.stdlib_module_names, *(self.language.python_packages or ())}
        counts: Counter[str] = Counter()
        for path in sources:
            for package, _, rest in (name.partition(".") for name in _list_imports(self.project.texts[path])):
                is_unknown = (
                    package not in local_names and package not in top_level_names and package not in external_names
                )
                if package.isidentifier() and is_unknown and rest.partition(".")[0] in top_level_names:
                    counts[package] += 1
        return max(counts, key=counts.__getitem__, default="")

    def _list_scripts(self) -> Iterator[tuple[str, str, str]]:
        """Yield the project file, module and function of each entry of `[project.scripts]`."""
        for path in self.project.find_files("pyproject.toml")[:1]:
            scripts = get_table(get_table(parse_toml_document(self.project.texts[path]), "project"), "scripts")
            for script in list(scripts.values())[:_MAX_SCRIPTS]:
                if match := _SCRIPT.fullmatch(str(script)):
                    yield path, match["module"], match["function"]

    def _find_script_function(self, text: str) -> str | None:
        """Return the script's function, if `text` defines it and does not call it."""
        functions = (function for _, _, function in self._list_scripts())
        return next((name for name in functions if f"\ndef {name}(" in f"\n{text}" and f"\n{name}(" not in text), None)


def _list_imports(text: str) -> Iterator[str]:
    """Yield dotted names: `from a import b` gives `a.b`."""
    for match in _IMPORT.finditer(text):
        for words in map(str.split, match["names"].strip("(").split(",")):
            if words:
                yield f"{match['module']}.{words[0]}" if match["module"] else words[0]
