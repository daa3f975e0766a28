"""The entry rule `java`: the class with `main` is compiled with the files that it uses, and with the upload's jars."""

import os
import posixpath
import re
from collections import defaultdict
from functools import cached_property

from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.planners.base import MAX_SEARCH_PATHS, Planner, format_path_argument, sort_by_depth
from maklum_sandbox.intake.planners.java_outline import JavaOutline, parse_java_outline
from maklum_sandbox.intake.project import get_stem, get_suffix, is_in_test_directory, is_test_path

_COMMENT_OR_STRING = re.compile(
    r"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | '(?:\\.|[^'\\\n])*+'? | (?P<string> "(?:\\.|[^"\\\n])*+"? )""",
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(r"[\w$\u0e00-\u0e7f]++")
_RESOURCE_DIRECTORIES = ("resources", "res")
_MAX_CLASS_NAME_CHARACTERS = 60


class JavaPlanner(Planner):
    ranking = ("depth", "named")

    def requires_main(self) -> bool:
        return True

    def has_main(self, path: str) -> bool:
        return self._outlines[path].has_main

    def get_entry_stem(self, first_chunk: bytes) -> str:
        return parse_java_outline(first_chunk.decode(errors="replace")).get_file_stem()

    def list_unused_tests(self, entry: str) -> list[str]:
        used_paths = self._find_used_paths(entry)
        return [path for path in super().list_unused_tests(entry) if path not in used_paths]

    def create_recipe(self, entry: str) -> Recipe:
        outline, used_paths = self._outlines[entry], self._find_used_paths(entry)
        # javac requires a public class's file to have its name, and would compile a module if it found module-info.
        stem = (outline.public_type or get_stem(entry))[:_MAX_CLASS_NAME_CHARACTERS]
        renames = {path: f"{path}.txt" for path in self._outlines if get_stem(path) == "module-info"}
        renames[entry] = posixpath.join(posixpath.dirname(entry), f"{stem}.java")
        renames = {path: new_path for path, new_path in renames.items() if self.project.is_free(new_path)}

        roots = sort_by_depth(filter(None, map(self._get_source_root, used_paths)))[:MAX_SEARCH_PATHS]
        library_paths = [
            path for path in self.project.paths if not is_in_test_directory(path) and "/wrapper/" not in path
        ]
        jars = sort_by_depth(path for path in library_paths if get_suffix(path) == ".jar")[:MAX_SEARCH_PATHS]
        resources = sort_by_depth(
            directory
            for path in library_paths
            for directory in self.list_ancestors(path)
            if posixpath.basename(directory) in _RESOURCE_DIRECTORIES
        )[:MAX_SEARCH_PATHS]
        arguments = ["-sourcepath", _join_paths(roots or ["."]), "-cp", _join_paths(jars or ["."])]
        arguments += [format_path_argument(renames.get(path, path)) for path in sorted(used_paths)]
        run_paths = _join_paths([*resources, *roots, ".", *jars])
        main_class = ".".join(filter(None, [outline.package, outline.main_type or stem]))
        return Recipe(
            main_class,
            self.language.build_command,
            tuple(arguments),
            renames,
            run_options=("-cp", f"{{root}}/built{os.pathsep}{run_paths}"),
        )

    def _get_source_root(self, path: str) -> str | None:
        """Return the directory that contains the package of `path`, or None if `path` is not in its package's."""
        directory, package_path = f"./{posixpath.dirname(path)}", self._outlines[path].package.replace(".", "/")
        if package_path and not directory.endswith(f"/{package_path}"):
            return None
        return posixpath.normpath(directory.removesuffix(package_path))

    def _find_used_paths(self, entry: str) -> set[str]:
        """Return the files whose types `entry` names, directly or not.

        `-sourcepath` alone would miss a type in a file of another name or directory, and one loaded by reflection.
        """
        paths_by_type: defaultdict[str, dict[str, str]] = defaultdict(dict)
        # Of several files that declare a type, such as an old copy, the one nearest to the entry is used.
        for path in sorted(self._outlines, key=lambda path: _get_distance(entry, path)):
            if is_test_path(entry) or not is_in_test_directory(path):
                for name in self._outlines[path].types or [get_stem(path)]:
                    paths_by_type[name].setdefault(self._outlines[path].package, path)
        used_paths, pending_paths = {entry}, [entry]
        while pending_paths:
            path = pending_paths.pop()
            text, outline = self.project.texts[path], self._outlines[path]
            code = _COMMENT_OR_STRING.sub(r" \g<string> " if "forName" in text else " ", text)
            words = set(_WORD.findall(code))
            for name in (words & paths_by_type.keys()).difference(outline.types):
                for package, other_path in paths_by_type[name].items():
                    is_visible = package == outline.package or package.rpartition(".")[2] in words
                    if is_visible and other_path not in used_paths:
                        used_paths.add(other_path)
                        pending_paths.append(other_path)
        return used_paths

    @cached_property
    def _outlines(self) -> dict[str, JavaOutline]:
        return {path: parse_java_outline(self.project.texts[path]) for path in self.list_sources()}


def _get_distance(entry: str, path: str) -> tuple[bool, int, int]:
    return path != entry, -posixpath.commonpath([f"/{entry}", f"/{path}"]).rstrip("/").count("/"), path.count("/")


def _join_paths(paths: list[str]) -> str:
    return os.pathsep.join(map(format_path_argument, dict.fromkeys(paths)))
