"""Reads an upload or a local path into a Source. Invalid input raises InputError."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from maklum_engine.messages import InputError, Message
from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.intake import layout, limits
from maklum_sandbox.intake.archives import (
    CORRUPTION_ERRORS,
    Container,
    detect_container_type,
    open_container,
    open_directory,
)
from maklum_sandbox.intake.entry import build_encoding_error, find_entry
from maklum_sandbox.intake.manifest import Manifest, ManifestFile
from maklum_sandbox.intake.paths import quote_name
from maklum_sandbox.intake.planners import get_planner
from maklum_sandbox.intake.selection import select_files
from maklum_sandbox.intake.source import Source, compute_content_hash, read_first_chunk


def read_upload(file: IO[bytes], filename: str) -> Source:
    """Read one source file or an archive. The Source does not need `file` to stay open."""
    size = file.seek(0, 2)
    if size > limits.MAX_UPLOAD_BYTES:
        raise limits.build_upload_size_error()
    name = re.split(r"[/\\:]", filename.encode(errors="replace").decode())[-1].lstrip(".")
    if not size:
        raise _build_empty_file_error(name)
    file.seek(0)
    data = file.read()
    container_type = detect_container_type(data, name)
    try:
        return _create_source(open_container(data, container_type, name), container_type)
    except InputError:
        raise
    except CORRUPTION_ERRORS as error:
        raise InputError(Message("The archive is corrupt or truncated. Recreate it.")) from error


def read_path(path: Path) -> Source:
    """Read a source file, an archive or a directory. A directory is read again whenever its files are needed."""
    try:
        if path.is_dir():
            return _create_source(open_directory(path.absolute()), "directory")
        if not path.is_file():
            raise InputError(Message("There is no file or directory %(path)s.", {"path": quote_name(path)}))
        with path.open("rb") as file:
            return read_upload(file, path.name)
    except OSError as error:
        values = {"path": quote_name(error.filename or path), "reason": str(error.strerror)}
        raise InputError(Message("%(path)s cannot be read: %(reason)s.", values)) from error


def restore_source(file: IO[bytes], manifest_json: Mapping[str, Any] | None) -> Source:
    """Return the Source of a stored upload. No exclusion, entry or planning rule is applied.

    Raise PlatformFault if `manifest_json` is unusable, or if `file` no longer has the content that it describes.
    """
    if not manifest_json:
        raise PlatformFault("The stored upload has no manifest.")
    file.seek(0)
    data = file.read()
    try:
        manifest = Manifest.from_json(manifest_json)
        container = open_container(data, manifest.container_type)
        sha256 = compute_content_hash(container, manifest.files)
    except (*CORRUPTION_ERRORS, InputError, KeyError) as error:
        raise PlatformFault(f"The stored upload cannot be read with its manifest: {error!r}") from error
    if sha256 != manifest.sha256:
        raise PlatformFault(f"The stored upload has content hash {sha256}; expected {manifest.sha256}.")
    return Source(manifest, container)


def _create_source(container: Container, container_type: str) -> Source:
    selection = select_files(container)
    layout.validate_paths(selection.paths.values())
    project = selection.build_project()
    entry = find_entry(project)
    planner = get_planner(project, entry)
    [entry_index] = [index for index, path in selection.paths.items() if path == entry]
    first_chunk = read_first_chunk(container, [ManifestFile(entry, entry_index, is_text=True)], entry)
    _validate_entry_content(entry, first_chunk)

    selection.add_libraries(planner.find_libraries(entry, selection.list_packages))
    layout.normalize_names(selection, planner.language, entry_index, planner.get_entry_stem(first_chunk))
    layout.validate_paths(selection.paths.values())
    entry, files = selection.paths[entry_index], layout.describe_files(selection, planner.language)
    planner = type(planner)(selection.build_project(), planner.language)
    manifest = Manifest(
        planner.language.name,
        entry,
        compute_content_hash(container, files),
        container_type,
        files,
        planner.create_recipe(entry),
        selection.list_exclusions(),
        tuple(planner.list_unused_tests(entry)),
    )
    return Source(manifest, container)


def _validate_entry_content(entry: str, first_chunk: bytes) -> None:
    if not first_chunk.strip():
        raise _build_empty_file_error(entry)
    if b"\0" in first_chunk:
        raise build_encoding_error(entry)


def _build_empty_file_error(name: object) -> InputError:
    return InputError(Message("The file %(name)s is empty.", {"name": quote_name(name)}))
