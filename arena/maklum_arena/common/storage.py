"""File storage whose writes are atomic and durable."""

import os
import tempfile
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

TEMPORARY_PREFIX = ".tmp-"


class AtomicFileStorage(FileSystemStorage):
    """`save` replaces any file of that name, and returns once the new one would survive a power loss.

    A reader sees the old file or the complete new one. A failed write leaves no file.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def _save(self, name: str, content: File[bytes]) -> str:
        path = Path(self.path(name))
        _create_directory(path.parent)
        descriptor, temporary_name = tempfile.mkstemp(prefix=TEMPORARY_PREFIX, dir=path.parent)
        temporary_path = Path(temporary_name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
            replace_durably(temporary_path, path)
        finally:
            temporary_path.unlink(missing_ok=True)
        return name


def replace_durably(source: Path, target: Path) -> None:
    """Rename `source` to `target`, and sync both its content and the new directory entry to the disk."""
    _sync_path(source)
    source.replace(target)
    _sync_path(target.parent)


def _create_directory(directory: Path) -> None:
    if not directory.is_dir():
        _create_directory(directory.parent)
        directory.mkdir(0o700, exist_ok=True)
        _sync_path(directory.parent)


def _sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
