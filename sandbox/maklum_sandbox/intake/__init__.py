"""Converts an upload or a local path into a normalized set of files with a language and an entry."""

from maklum_sandbox.intake.limits import MAX_FILES, MAX_UNPACKED_BYTES, MAX_UPLOAD_BYTES
from maklum_sandbox.intake.reader import read_path, read_upload, restore_source
from maklum_sandbox.intake.source import Source

__all__ = [
    "MAX_FILES",
    "MAX_UNPACKED_BYTES",
    "MAX_UPLOAD_BYTES",
    "Source",
    "read_path",
    "read_upload",
    "restore_source",
]
