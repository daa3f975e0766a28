"""The entry rule `c`: C and C++ sources are compiled together, with any second program left out."""

import posixpath
import re
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.planners.base import MAX_SEARCH_PATHS, Planner, format_path_argument, sort_by_depth
from maklum_sandbox.intake.project import HEADER_SUFFIXES, get_stem, get_suffix, is_in_test_directory, is_test_path
from maklum_sandbox.languages import Language

_MAX_TOKENS = 2_000_000
"""For a whole upload, divided equally among its files."""
_TOKENS = re.compile(
    r"""
    ^[ \t]*+\#[ \t]*+ (?: (?P<if>if) | (?P<endif>endif)
                        | include[ \t]*+ (?: "(?P<include>[^"\n]++)" | <(?P<system>[^>\n]++)> ) )
    | (?P<main> (?: ^(?:\w++[ \t]++){0,2} | \b(?:int|void)[ \t]++ ) main\s*+\( )
    | //[^\n]*+ | /\*.*?(?:\*/|\Z) | "(?:\\.|[^"\\\n])*+"?  # Comments and strings are skipped.
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)


class _Outline(NamedTuple):
    includes: set[str]
    system_includes: set[str]
    """The paths in `#include <...>`."""
    may_have_main: bool
    has_main: bool
    """Whether `main` is declared outside any `#if`."""


class CPlanner(Planner):
    links_by_symbol = True

    def requires_main(self) -> bool:
        return True

    def has_main(self, path: str) -> bool:
        return self._outlines[path].may_have_main and (self._outlines[path].has_main or not self._has_other_main(path))

    def select_language(self, entry: str) -> Language:
        """With `main` in a C file, `bot.cpp` still makes the bot C++."""
        for path in self._outlines:
            language = self.project.get_language(path)
            is_named = get_stem(path).lower() in self.language.entry.names
            if language and get_suffix(path) != ".c" and is_named and not self._outlines[path].may_have_main:
                return language if get_suffix(entry) == ".c" else self.language
        return self.language

    def list_sources(self) -> list[str]:
        return [path for path in self.project.texts if get_suffix(path) in (".c", *self.language.suffixes)]

    def list_unused_tests(self, entry: str) -> list[str]:
        """`hit_test.c` is no test if the bot includes `hit_test.h`."""
        outlines = [outline for path, outline in self._outlines.items() if not is_test_path(path)]
        used_stems = {get_stem(name) for outline in outlines for name in outline.includes | outline.system_includes}
        return [path for path in super().list_unused_tests(entry) if get_stem(path) not in used_stems]

    def create_recipe(self, entry: str) -> Recipe:
        arguments = [f"../{path.name}" for path in self.language.support_files]
        for directory in self._list_include_directories():
            arguments += [self._get_include_option(directory), format_path_argument(directory)]
        tests = set(self.list_unused_tests(entry))
        has_main = self._outlines[entry].may_have_main
        # Another program, such as a test, may include a source file that this one links.
        includers = [
            outline
            for path, outline in self._outlines.items()
            if path == entry or not (path in tests or (has_main and outline.has_main))
        ]
        included_names = {name for outline in includers for name in outline.includes}
        for path in self.list_sources():
            is_linked = path not in tests and posixpath.basename(path) not in included_names
            if (path == entry or (is_linked and not self._outlines[path].has_main)) if has_main else is_linked:
                # g++ compiles a C file as C++ unless `-x c` precedes it.
                arguments += ["-x", "c" if path.endswith(".c") else "c++", format_path_argument(path)]
        return Recipe(format_path_argument(entry), self.language.build_command, tuple(arguments))

    def _list_include_directories(self) -> list[str]:
        """Every directory that has a header below it, so that no build file need be read."""
        headers = [
            path
            for path in self.project.paths
            if get_suffix(path) in HEADER_SUFFIXES and not is_in_test_directory(path)
        ]
        directories = sort_by_depth(directory for path in headers for directory in self.list_ancestors(path)[:-1])
        directories.sort(key=lambda directory: directory not in ("include", "src"))
        return directories[:MAX_SEARCH_PATHS]

    def _get_include_option(self, directory: str) -> str:
        """With -I, a bot's `src/time.h` would replace the system's. gcc takes only one option for a directory."""
        paths = (path.removeprefix(f"{directory}/") for path in self.project.paths if path.startswith(f"{directory}/"))
        if self._system_includes.isdisjoint(paths):
            return "-iquote"
        return "-I" if posixpath.basename(directory) == "include" else "-idirafter"

    @cached_property
    def _system_includes(self) -> set[str]:
        return {path for outline in self._outlines.values() for path in outline.system_includes}

    def _has_other_main(self, path: str) -> bool:
        """A conditional `main` is a unit test if another file has a plain one, unless it is in `bot.*` or `main.*`."""
        return get_stem(path).lower() not in self.language.entry.names and self._has_plain_main

    @cached_property
    def _has_plain_main(self) -> bool:
        return any(outline.has_main for path, outline in self._outlines.items() if not is_test_path(path))

    @cached_property
    def _outlines(self) -> dict[str, _Outline]:
        texts = {
            path: text
            for path, text in self.project.texts.items()
            if get_suffix(path) in HEADER_SUFFIXES
            or ((language := self.project.get_language(path)) and language.entry.rule == "c")
        }
        return {path: _parse_outline(text, _MAX_TOKENS // len(texts)) for path, text in texts.items()}


def _parse_outline(text: str, max_token_count: int) -> _Outline:
    includes, system_includes, depth, main_depths = set(), set(), 0, set()
    for token in islice(_TOKENS.finditer(text), max_token_count):
        match token.lastgroup:
            case "if":
                depth += 1
            case "endif":
                depth -= 1
            case "include":
                includes.add(token["include"].rpartition("/")[2])
            case "system":
                system_includes.add(token["system"])
            case "main":
                main_depths.add(depth == 0)
    return _Outline(includes, system_includes, bool(main_depths), True in main_depths)
