"""Iterates over the files of a zip, a tar or a directory, in memory that is independent of their declared sizes."""

import gzip
import io
import os
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice, repeat
from pathlib import Path
from typing import IO, NamedTuple, cast

from maklum_engine.messages import InputError, Message
from maklum_sandbox.intake import limits
from maklum_sandbox.intake.exclusions import is_skipped_directory
from maklum_sandbox.intake.paths import quote_name
from maklum_sandbox.limits import MB


class Member(NamedTuple):
    name: str
    size: int
    is_regular: bool
    """False for a link, a device or another special file. Directories are not members."""
    open: Callable[[], IO[bytes]]
    """Valid only until the iterator advances."""


type Container = Callable[[], Iterator[Member]]
"""Each call walks the same members in the same order. Stored manifests refer to members by that order."""

CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
)
"""The exceptions that the standard library raises for a corrupt archive."""

_GZIP_SIGNATURE = b"\x1f\x8b"
_UNSUPPORTED_FORMATS = {
    b"Rar!\x1a\x07": "RAR",
    b"7z\xbc\xaf\x27\x1c": "7-Zip",
    b"\xfd7zXZ\x00": "xz",
    b"BZh91AY": "bzip2",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}
_ZIP_ENCRYPTED = 1
_ZIP_ENTRY_SIGNATURE = b"PK\x01\x02"
_ZIP_ENTRY_HEADER = struct.Struct("<28xH16x")
"""Its one field is the length of the name that follows."""


def detect_container_type(data: bytes, filename: str) -> str:
    """Return `zip`, `tar` or `file`, by the content of `data`, since users rename archives."""
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if data.startswith(_GZIP_SIGNATURE) or data[257:265] in (b"ustar\x0000", b"ustar  \x00"):
        return "tar"
    for signature, format_name in _UNSUPPORTED_FORMATS.items():
        if data.startswith(signature):
            raise InputError(
                Message("%(kind)s archives are not supported. Use .zip or .tar.gz.", {"kind": format_name})
            )
    if filename.lower().endswith((".zip", ".tar.gz", ".tgz", ".tar")):
        values = {"name": quote_name(filename)}
        raise InputError(Message("%(name)s has an archive suffix, but is not a zip or tar archive.", values))
    return "file"


def open_container(data: bytes, container_type: str, filename: str = "") -> Container:
    """`filename` names the only member of a `file` container."""
    if container_type == "file":
        return partial(_walk_single_file, data, filename)
    containers: dict[str, Container] = {"zip": _ZipContainer(data), "tar": partial(_walk_tar, data)}
    return containers[container_type]


def open_directory(directory: Path) -> Container:
    """List `directory` once, so that member indexes stay valid when files are added to it."""
    return partial(iter, list(_walk_directory(directory)))


def _walk_directory(directory: Path) -> Iterator[Member]:
    def raise_error(error: OSError) -> None:
        raise error

    for parent, subdirectories, files in directory.walk(on_error=raise_error):
        subdirectories[:] = sorted(name for name in subdirectories if not is_skipped_directory(parent / name))
        for path in (parent / name for name in sorted(files)):
            file_stat = path.lstat()
            if stat.S_ISLNK(file_stat.st_mode) and is_skipped_directory(path):
                continue
            name = os.fsencode(path.relative_to(directory).as_posix()).decode(errors="replace")
            yield Member(name, file_stat.st_size, stat.S_ISREG(file_stat.st_mode), partial(_open_file, path))


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _walk_single_file(data: bytes, filename: str) -> Iterator[Member]:
    yield Member(filename, len(data), True, partial(io.BytesIO, data))


class _ZipContainer:
    """Parses the central directory once, as that takes longer than most walks."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def __call__(self) -> Iterator[Member]:
        return iter(self._members)

    def __reduce__(self) -> tuple[type[_ZipContainer], tuple[bytes]]:
        return _ZipContainer, (self._data,)

    @cached_property
    def _members(self) -> list[Member]:
        return list(_walk_zip(self._data))


def _walk_zip(data: bytes) -> Iterator[Member]:
    # zipfile loads the whole central directory regardless of the declared count, so count its signatures first.
    if data.count(_ZIP_ENTRY_SIGNATURE) > limits.MAX_SCANNED_ENTRIES:
        names = islice(_scan_zip_names(data), limits.MAX_SCANNED_ENTRIES)
        raise limits.build_file_count_error(limits.MAX_SCANNED_ENTRIES, limits.DirectoryTally(zip(names, repeat(1))))
    archive = _open_zip(data)
    for info in archive.infolist():
        if info.filename.endswith(("/", "\\")):
            continue
        if info.flag_bits & _ZIP_ENCRYPTED:
            raise InputError(Message("The zip is encrypted. Recreate it without a password."))
        # zipfile decompresses the other methods with unbounded memory.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(Message("The zip's compression method is not supported. Recreate it with Deflate."))
        is_regular = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG)
        yield Member(info.filename, info.file_size, is_regular, partial(archive.open, info))


def _scan_zip_names(data: bytes) -> Iterator[str]:
    for match in re.finditer(_ZIP_ENTRY_SIGNATURE, data):
        if (start := match.start() + _ZIP_ENTRY_HEADER.size) <= len(data):
            [length] = _ZIP_ENTRY_HEADER.unpack_from(data, match.start())
            yield data[start : start + min(length, limits.MAX_PATH_BYTES)].decode(errors="replace")


def _open_zip(data: bytes) -> zipfile.ZipFile:
    # macOS writes UTF-8 names without the UTF-8 flag. Windows writes a local code page, which is not converted.
    try:
        return zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(io.BytesIO(data))


class _LimitedStream:
    """Limits header reads, because tarfile buffers and parses extended headers of any size and number."""

    _MAX_HEADER_BYTES = 64 * 1024
    _COST_PER_READ = 4  # Each line of an extended header costs 1.

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self.seek, self.seekable, self.tell = stream.seek, stream.seekable, stream.tell
        self._remaining_bytes: int | None = self._MAX_HEADER_BYTES
        self._remaining_cost = 24 * limits.MAX_SCANNED_ENTRIES

    @contextmanager
    def suspend_limits(self) -> Iterator[None]:
        self._remaining_bytes = None
        yield
        self._remaining_bytes = self._MAX_HEADER_BYTES

    def read(self, size: int) -> bytes:
        if self._remaining_bytes is None:
            return self._stream.read(size)
        if not 0 <= size <= self._remaining_bytes:
            raise tarfile.ReadError("oversized header")
        data = self._stream.read(size)
        self._remaining_bytes -= size
        self._remaining_cost -= self._COST_PER_READ + data.count(b"\n")
        if self._remaining_cost < 0:
            raise tarfile.ReadError("oversized headers")
        return data


def _walk_tar(data: bytes) -> Iterator[Member]:
    stream = gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(_GZIP_SIGNATURE) else io.BytesIO(data)
    limited_stream = _LimitedStream(stream)
    counts, sizes = limits.DirectoryTally(), limits.DirectoryTally()
    with tarfile.TarFile(
        fileobj=cast(IO[bytes], limited_stream), encoding="utf-8", errors="replace", stream=True
    ) as archive:
        for count, info in enumerate(iter(archive.next, None), 1):
            if not info.isdir() or count > limits.MAX_SCANNED_ENTRIES:
                counts.add_file(info.name)
                sizes.add_file(info.name, info.size)
            if count > limits.MAX_SCANNED_ENTRIES:
                raise limits.build_file_count_error(limits.MAX_SCANNED_ENTRIES, counts)
            if archive.offset > limits.MAX_SCANNED_BYTES:
                raise limits.build_unpacked_size_error(sizes)
            if len(archive.pax_headers) > 16:  # These are copied into every later member.
                raise tarfile.ReadError("oversized header")
            if info.issparse():
                raise InputError(Message("The tar contains a sparse file. Recreate it without --sparse."))
            with limited_stream.suspend_limits():
                if not info.isdir():
                    opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
                    yield Member(info.name, info.size, info.isreg(), opener)
    # gzip verifies its checksum only at the end of the stream, which follows the tar padding.
    stream.read(MB)
