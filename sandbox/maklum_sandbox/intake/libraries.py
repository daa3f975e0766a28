"""Finds the libraries that an upload brings. Their files are stored unchanged, and none is the entry."""

import json
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from maklum_sandbox.intake.archives import Container
from maklum_sandbox.limits import MB

_PACKAGE_PATH = re.compile(r"(?P<directory>(?:.*/)?node_modules/(?P<name>(?:@[^/]++/)?+[^/.][^/]*+))/(?P<path>.+)")
_MAX_PACKAGE_FILE_BYTES = MB // 4
_MAX_TOTAL_PACKAGE_FILE_BYTES = 32 * MB
_MAX_TOML_CHARACTERS = 64 * 1024
_MAX_TOML_LINE_DOTS = 200
_CRATE_MARKER = "/.cargo-checksum.json"
_CARGO_CONFIGURATION = re.compile(r"(?:^|/)\.cargo/config(?:\.toml)?$")


class NodePackage(NamedTuple):
    name: str
    directory: str
    files: dict[int, str]
    """Paths relative to `directory`, by member index."""
    dependencies: set[str]


def parse_json_object(text: str | bytes) -> dict[str, Any]:
    """Return an empty dict for invalid `text`, which Node.js reports if it matters."""
    try:
        value = json.loads(text)
    except ValueError, RecursionError:
        return {}
    return value if isinstance(value, dict) else {}


def parse_toml_document(text: str) -> dict[str, Any]:
    """Return an empty dict for invalid or oversized `text`. tomllib needs quadratic time for a long dotted key."""
    if len(text) > _MAX_TOML_CHARACTERS or any(line.count(".") > _MAX_TOML_LINE_DOTS for line in text.split("\n")):
        return {}
    try:
        return tomllib.loads(text)
    except ValueError, RecursionError:
        return {}


def get_table(table: Mapping[str, Any], key: str) -> dict[str, Any]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def list_dependencies(package: Mapping[str, Any]) -> set[str]:
    keys = ("dependencies", "optionalDependencies", "peerDependencies")
    return {name for key in keys for name in get_table(package, key)}


def read_node_packages(container: Container, paths: Mapping[int, str]) -> list[NodePackage]:
    """`paths` are the files in `node_modules` directories, by member index. Only each package.json is read."""
    files: defaultdict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for index, path in paths.items():
        if (match := _PACKAGE_PATH.fullmatch(path)) and "/." not in f"/{match['path']}":
            files[match["name"], match["directory"]][index] = match["path"]
    packages = [
        NodePackage(name, directory, package_files, set()) for (name, directory), package_files in files.items()
    ]
    packages_by_index = {
        index: package for package in packages for index, path in package.files.items() if path == "package.json"
    }
    remaining_bytes = _MAX_TOTAL_PACKAGE_FILE_BYTES
    for index, member in enumerate(container() if packages_by_index else ()):
        if index in packages_by_index and remaining_bytes > 0:
            with member.open() as file:
                data = file.read(_MAX_PACKAGE_FILE_BYTES)
            remaining_bytes -= len(data)
            packages_by_index[index].dependencies.update(list_dependencies(parse_json_object(data)))
    return packages


def find_vendored_crate_paths(paths: Collection[str], excluded_parts: Mapping[str, str]) -> set[str]:
    """Return the output of `cargo vendor`, whose checksums cover hidden files too, and Cargo's configuration.

    `excluded_parts` maps each excluded path to the file or directory that caused its exclusion.
    """
    crates = {
        posixpath.dirname(path) for path in paths if path.endswith(_CRATE_MARKER) and excluded_parts[path] == path
    }
    if not crates:
        return set()
    return {
        path
        for path in paths
        if any(path[: match.start()] in crates for match in re.finditer("/", path))
        or (_CARGO_CONFIGURATION.search(path) and excluded_parts[path] == posixpath.dirname(path))
    }
