"""Reads the size of a program's global variables from its ELF headers."""

import struct
from pathlib import Path

_FILE_HEADER = struct.Struct("<6s26xQ16xH")
"""The identification, and the offset and count of the program headers."""
_PROGRAM_HEADER = struct.Struct("<II32xQ8x")
"""A segment's type, flags and size in memory."""
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_PT_LOAD, _PF_W = 1, 2


def read_static_data_size(path: Path) -> int:
    """Return the bytes of the writable segments, or 0 if `path` is not a valid 64-bit ELF file."""
    with path.open("rb") as file:
        try:
            identification, offset, count = _FILE_HEADER.unpack(file.read(_FILE_HEADER.size))
            if identification != _ELF_64_LITTLE_ENDIAN or offset > path.stat().st_size:
                return 0
            file.seek(offset)
            segments = _PROGRAM_HEADER.iter_unpack(file.read(count * _PROGRAM_HEADER.size))
            return sum(size for segment_type, flags, size in segments if segment_type == _PT_LOAD and flags & _PF_W)
        except struct.error:
            return 0
