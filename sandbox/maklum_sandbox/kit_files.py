"""The files of a starter kit as an author receives them."""

from pathlib import Path

from maklum_sandbox.intake import read_path
from maklum_sandbox.intake.exclusions import LIBRARY_MARKER
from maklum_sandbox.intake.source import read_files
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.python_kit import read_kit_sources

_PACKAGE = "maklum_engine"
_MARKER_TEXT = b"""A copy of the bot library, so that an editor can complete its names and the bot runs on any machine.
While this file exists, the directory is left out of uploads: the site provides its own copy.
"""
_EXTEND_PATH = b"""
# This copy would otherwise hide the other modules of an installed maklum_engine.
__path__ = __import__("pkgutil").extend_path(__path__, __name__)
"""


def read_kit_files(directory: Path) -> dict[str, bytes]:
    """The content of each file by its path. The Python kit gets a copy of the library that it imports."""
    source = read_path(directory)
    files = {path: b"".join(chunks) for path, chunks in read_files(source.container, source.manifest.files)}
    if directory == LANGUAGES["python"].kit:
        files |= {path: content for path, content in read_kit_sources().items() if path.startswith(_PACKAGE)}
        files[f"{_PACKAGE}/__init__.py"] += _EXTEND_PATH
        files[f"{_PACKAGE}/{LIBRARY_MARKER}"] = _MARKER_TEXT
    return files
