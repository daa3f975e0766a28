"""The entry rule `node`: package.json may name the entry, and imported packages in `node_modules` are kept."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import islice

from maklum_sandbox.intake.libraries import NodePackage, get_table, list_dependencies, parse_json_object
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.planners.base import Planner, format_path_argument
from maklum_sandbox.intake.project import get_stem, is_test_path, join_path

_IMPORT = re.compile(r"""\b(?:require|import|from)[ \t]*+\(?[ \t]*+["'`]([^"'`\n\0]{1,200}+)["'`]""")
_PACKAGE_NAME = re.compile(r"(?:@\w[\w.-]*+/)?+\w[\w.-]*+(?=/|$)", re.ASCII)
_START_COMMAND = re.compile(r"\b(?:node|nodemon|tsx|ts-node)[ \t]([^&|;]*+)")
_SUFFIXES = (".ts", ".mts", ".cts", ".js", ".mjs", ".cjs")
_MAX_IMPORTS = 200
"""For each file."""
_MAX_FILES_WITH_COPIES = 2500
"""bubblewrap takes three arguments for each file, and 9,000 in all."""


class NodePlanner(Planner):
    def find_declared_entries(self) -> dict[str, str]:
        """The start script takes precedence over `main`, which `npm init` fills in by itself."""
        for path in self.project.find_files("package.json")[:1]:
            package, directory = parse_json_object(self.project.texts[path]), posixpath.dirname(path)
            start_script = str(get_table(package, "scripts").get("start"))[:1000]
            words = [word.strip("\"'") for command in _START_COMMAND.findall(start_script) for word in command.split()]
            for name in [*reversed(words), str(package.get("main", "index.js"))[:1000]]:
                # The name may be that of tsc's output, such as dist/index.js for src/index.ts.
                inner_name = posixpath.normpath(name).partition("/")[2] or name
                for candidate in (name, f"src/{inner_name}", inner_name):
                    if entry := self._resolve_file(join_path(directory, candidate)):
                        return {entry: path} if "main" in package or name in words else {}
        return {}

    def list_imported_names(self, text: str) -> Iterator[str]:
        return (get_stem(specifier) for specifier in _list_specifiers(text) if specifier.startswith("."))

    def find_libraries(self, entry: str, list_packages: Callable[[], list[NodePackage]]) -> dict[int, str]:
        """Tools such as a linter stay excluded, as they would exceed the file limit."""
        if not (pending := sorted(self._list_imported_packages(entry))):
            return {}
        packages = {package.directory: package for package in list_packages()}
        # pnpm links each package from its store, and a link is no file of an upload.
        packages_by_name = {package.name: package for package in packages.values() if ".pnpm/" in package.directory}
        libraries: dict[int, str] = {}
        visited_directories = set()
        while pending:
            importer, name = pending.pop()
            directories = (posixpath.join(parent, "node_modules", name) for parent in self.list_ancestors(importer))
            directory = next((path for path in directories if path in packages), f"node_modules/{name}")
            package = packages.get(directory) or packages_by_name.get(name)
            if package and directory not in visited_directories:
                visited_directories.add(directory)
                libraries |= {index: f"{directory}/{path}" for index, path in package.files.items()}
                pending += [(f"{directory}/package.json", name) for name in sorted(package.dependencies)]
        return libraries

    def create_recipe(self, entry: str) -> Recipe:
        """Copy each package that `npm install DIRECTORY` or a workspace would link into `node_modules`."""
        imported_names = {name for _, name in self._list_imported_packages(entry)}
        copies: dict[str, str] = {}
        file_count = len(self.project.paths)
        for path in self.project.find_files("package.json"):
            name, directory = str(parse_json_object(self.project.texts[path]).get("name")), posixpath.dirname(path)
            if name in imported_names and directory and self.project.is_free(f"node_modules/{name}"):
                file_count += sum(other.startswith(f"{directory}/") for other in self.project.paths)
                # Nested packages could otherwise multiply the upload's size.
                is_nested = any(f"{directory}/".startswith(f"{other}/") for other in copies.values())
                if file_count <= _MAX_FILES_WITH_COPIES and not is_nested and not entry.startswith(f"{directory}/"):
                    copies[f"node_modules/{name}"] = directory
                    imported_names.remove(name)
        return Recipe(format_path_argument(entry), copies=copies)

    def _list_imported_packages(self, entry: str) -> set[tuple[str, str]]:
        """Return each importing file and package name: all that `entry` reaches, and other files' dependencies."""
        texts = self.project.texts
        reached_paths, pending_paths = {entry}, [entry]
        while pending_paths:
            path = pending_paths.pop()
            for specifier in _list_specifiers(texts[path]):
                target = specifier.startswith(".") and self._resolve_file(join_path(posixpath.dirname(path), specifier))
                if target and target not in reached_paths:
                    reached_paths.add(target)
                    pending_paths.append(target)
        package_files = map(texts.__getitem__, self.project.find_files("package.json"))
        dependencies = {name for text in package_files for name in list_dependencies(parse_json_object(text))}
        return {
            (path, match[0])
            for path, text in texts.items()
            if path in reached_paths or (path.endswith(_SUFFIXES) and not is_test_path(path))
            for specifier in _list_specifiers(text)
            if (match := _PACKAGE_NAME.match(specifier)) and (path in reached_paths or match[0] in dependencies)
        }

    def _resolve_file(self, path: str) -> str | None:
        stem = posixpath.splitext(path)[0] if path.endswith(_SUFFIXES) else path
        candidates = [path, *(base + suffix for base in (stem, join_path(path, "index")) for suffix in _SUFFIXES)]
        return next((item for item in candidates if item in self.project.texts and item.endswith(_SUFFIXES)), None)


def _list_specifiers(text: str) -> Iterator[str]:
    return (match[1] for match in islice(_IMPORT.finditer(text), _MAX_IMPORTS))
