"""Reads the source files and headers of a submission as text, up to a size limit."""

from collections.abc import Mapping
from typing import NamedTuple

from maklum_sandbox.intake import Source
from maklum_sandbox.intake.paths import normalize_path
from maklum_sandbox.intake.source import read_files

MAX_CODE_BYTES = 512 * 1024


class Code(NamedTuple):
    language: str
    files: Mapping[str, str]
    """The text of each file, by its path in the submission."""
    is_truncated: bool = False
    """Whether the submission has more than MAX_CODE_BYTES of code."""


def read_code(source: Source) -> Code:
    """Above MAX_CODE_BYTES, the largest files are truncated, so that a generated table displaces no other code."""
    container = source.container
    members = list(container())
    files = {file.path: file for file in source.manifest.files if file.is_text}
    sizes = {path: members[file.member_index].size for path, file in files.items()}
    byte_limits = _allocate_bytes(sizes)
    texts = {}
    for path, chunks in read_files(container, files.values()):
        # Intake renames an only source file to `bot.*`, which its author would not recognize.
        original_path = normalize_path(members[files[path].member_index].name)
        name = str(original_path) if len(files) == 1 and original_path.name else path
        texts[name] = next(chunks, b"")[: byte_limits[path]].decode(errors="replace")
    return Code(source.language, dict(sorted(texts.items())), sum(sizes.values()) > MAX_CODE_BYTES)


def _allocate_bytes(sizes: Mapping[str, int]) -> dict[str, int]:
    byte_limits, remaining_bytes = {}, MAX_CODE_BYTES
    for index, path in enumerate(sorted(sizes, key=sizes.__getitem__)):
        byte_limits[path] = min(sizes[path], remaining_bytes // (len(sizes) - index))
        remaining_bytes -= byte_limits[path]
    return byte_limits
