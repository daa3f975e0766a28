"""A bot's normalized files, and the hash that identifies them."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from maklum_sandbox.intake import limits
from maklum_sandbox.intake.archives import Container, Member
from maklum_sandbox.intake.manifest import Manifest, ManifestFile, Recipe
from maklum_sandbox.limits import MB

CHUNK_SIZE = MB


@dataclass(frozen=True, eq=False)
class Source:
    """Files are extracted in chunks on demand, so a Source stores only the compressed upload.

    `sha256` is stored permanently, so neither this definition nor the text normalization may change. It is the
    SHA-256, in lower-case hex, of one entry for each file of the manifest, in the order of their paths' UTF-8 bytes:
    the path in UTF-8, a zero byte, and the 32 bytes of the SHA-256 of the content. For a new upload:

    - The files that `exclusions` identifies are omitted, as is file metadata.
    - Paths are in Unicode NFC with `/` between parts, less any leading directories that all of them share.
    - A source file's suffix is in lower case. An only source file has the stem `bot`, or in Java its class's.
    - Source files and headers lose a leading UTF-8 BOM, and their CRLF and CR line ends become LF.

    Here a source file has a suffix of the bot's own language or of `layout.ALWAYS_NORMALIZED_SUFFIXES`.
    """

    manifest: Manifest
    container: Container = field(repr=False)

    def __eq__(self, other: object) -> bool:
        """Equal sources build the same bot, regardless of their archive format."""
        return isinstance(other, Source) and self._get_identity() == other._get_identity()

    def __hash__(self) -> int:
        return hash(self.sha256)

    def _get_identity(self) -> tuple[str, str, str, Recipe]:
        return self.language, self.entry, self.sha256, self.manifest.recipe

    @property
    def language(self) -> str:
        return self.manifest.language

    @property
    def entry(self) -> str:
        """The relative POSIX path of the file that starts the bot."""
        return self.manifest.entry

    @property
    def sha256(self) -> str:
        return self.manifest.sha256

    @property
    def files(self) -> list[str]:
        return [file.path for file in self.manifest.files]

    def write_files(self, directory: Path) -> None:
        """Write the files into `directory`, which must be empty or not exist."""
        for path, chunks in read_files(self.container, self.manifest.files):
            target = directory / path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.writelines(chunks)

    def build_zip(self) -> bytes:
        """Return a zip that `read_upload` reads as an equal Source."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, chunks in read_files(self.container, self.manifest.files):
                with archive.open(path, "w") as file:
                    file.writelines(chunks)
        if buffer.tell() > limits.MAX_UPLOAD_BYTES:
            raise limits.build_upload_size_error()
        return buffer.getvalue()


def read_files(container: Container, files: Iterable[ManifestFile]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Yield the path and the normalized content of each of `files`, in member order."""
    files_by_index = {file.member_index: file for file in files}
    for index, member in enumerate(container()):
        if file := files_by_index.get(index):
            yield file.path, _read_chunks(member, is_text=file.is_text)


def read_first_chunk(container: Container, files: Iterable[ManifestFile], path: str) -> bytes:
    """Return up to CHUNK_SIZE characters of the file at `path`."""
    selected = read_files(container, [file for file in files if file.path == path])
    return b"".join(next(chunks, b"") for _, chunks in selected)


def _read_chunks(member: Member, is_text: bool) -> Iterator[bytes]:
    with member.open() as file:
        if is_text:
            text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape")
            while chunk := text.read(CHUNK_SIZE):
                yield chunk.encode("utf-8", "surrogateescape")
        else:
            yield from iter(partial(file.read, CHUNK_SIZE), b"")


def compute_content_hash(container: Container, files: Iterable[ManifestFile]) -> str:
    entries = []
    for path, chunks in read_files(container, files):
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
        entries.append(path.encode() + b"\0" + digest.digest())
    return hashlib.sha256(b"".join(sorted(entries))).hexdigest()
