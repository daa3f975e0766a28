"""Reads a version's stored source."""

from maklum_arena.models import Version
from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.intake import Source, restore_source


def load_version_source(version: Version) -> Source | None:
    """None if the upload is erased, lost or corrupt. It unpacks the whole upload, to verify the content hash."""
    if not version.upload:
        return None
    try:
        with version.upload.open("rb") as file:
            return restore_source(file, version.manifest)
    except FileNotFoundError, PlatformFault:
        return None
