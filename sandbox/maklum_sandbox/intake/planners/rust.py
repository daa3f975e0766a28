"""The entry rule `rust`: Cargo builds a binary target of a package, and rustc builds any other entry."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from maklum_sandbox.intake.libraries import get_table, parse_toml_document
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.planners.base import Planner, format_path_argument
from maklum_sandbox.intake.project import is_test_path, join_path

_TARGET_NAME = re.compile(r"\w[\w-]{0,63}")
_AUTOMATIC_TARGET = re.compile(r"src/bin/([^/]+?)(?:/main)?\.rs")
_TARGET_PATH = re.compile(r"(?!\.\./)[^/\0][^\0]{0,60}\.rs")
_MAX_PACKAGES = 50


class _Target(NamedTuple):
    manifest_path: str
    name: str
    path: str
    is_default: bool


class RustPlanner(Planner):
    def find_declared_entries(self) -> dict[str, str]:
        targets = [target for target in self._targets if target.path in self.project.paths]
        return {item.path: item.manifest_path for item in [item for item in targets if item.is_default] or targets}

    def create_recipe(self, entry: str) -> Recipe:
        target = next((target for target in self._targets if target.path == entry), None)
        renames = {}
        if not target and len(self.list_sources()) == 1:  # Intake has renamed it to bot.rs.
            target = next((target for target in self._targets if self.project.is_free(target.path)), None)
            renames = {entry: target.path} if target else {}
        if not target or not self.language.project_build_command:
            return Recipe(format_path_argument(entry), self.language.build_command)
        return Recipe(
            target.name,
            self.language.project_build_command,
            ("--path", ".", "--bin", target.name),
            renames,
            directory=posixpath.dirname(target.manifest_path),
            run_command=self.language.project_run_command,
        )

    @cached_property
    def _targets(self) -> list[_Target]:
        manifest_paths = [path for path in self.project.find_files("Cargo.toml") if not is_test_path(path)]
        return [target for path in manifest_paths[:_MAX_PACKAGES] for target in self._list_targets(path)]

    def _list_targets(self, manifest_path: str) -> Iterator[_Target]:
        """Yield the declared targets, then those that Cargo discovers. Their files need not exist."""
        manifest, directory = parse_toml_document(self.project.texts[manifest_path]), posixpath.dirname(manifest_path)
        package = get_table(manifest, "package")
        if "workspace" in manifest and not package:
            return
        # Cargo itself reports an invalid manifest, whatever the name.
        package_name = name if _TARGET_NAME.fullmatch(name := str(package.get("name"))) else "bot"
        tables = manifest["bin"] if isinstance(manifest.get("bin"), list) else []
        named_paths = []
        for table in (table for table in tables[:_MAX_PACKAGES] if isinstance(table, dict)):
            name = str(table.get("name"))
            default_path = "src/main.rs" if name == package_name else f"src/bin/{name}.rs"
            named_paths.append((name, posixpath.normpath(str(table.get("path", default_path)))))
        named_paths.append((package_name, "src/main.rs"))
        for path in self.list_sources():
            if path.startswith(directory) and (
                match := _AUTOMATIC_TARGET.fullmatch(path[len(directory) :].lstrip("/"))
            ):
                named_paths.append((match[1], match[0]))
        for name, path in named_paths:
            if _TARGET_NAME.fullmatch(name) and _TARGET_PATH.fullmatch(path):
                yield _Target(manifest_path, name, join_path(directory, path), name == package.get("default-run"))
