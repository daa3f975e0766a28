"""The text files of a draft or a run: their limits, and their conversion to and from an upload."""

import io
import zipfile
from pathlib import PurePosixPath

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_sandbox.intake import Source
from maklum_sandbox.intake.limits import MAX_PATH_BYTES
from maklum_sandbox.intake.paths import quote_name
from maklum_sandbox.intake.source import read_files

MAX_FILE_COUNT = 50
MAX_KILOBYTES = 256

type Files = dict[str, str]
"""The text of each file, by relative POSIX path."""


def validate_files(files: Files) -> None:
    """Check only what storage needs. Work in progress is saved even if it is no valid bot."""
    _require_file_count(len(files))
    for path, text in files.items():
        _validate_path(path, files)
        if "\0" in text or text.encode(errors="replace").decode() != text:
            raise _build_binary_file_error(path)
    _require_size(sum(len(text.encode()) for text in files.values()))


def build_upload(files: Files) -> SimpleUploadedFile:
    """A zip whose members are in the order of `sorted(files)`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(files):
            archive.writestr(path, files[path])
    return SimpleUploadedFile("draft.zip", buffer.getvalue())


def read_source_files(source: Source) -> Files:
    """Stops reading at the size limit, since `source` can be far larger."""
    _require_file_count(len(source.files))
    files, byte_count = {}, 0
    for path, chunks in read_files(source.container, source.manifest.files):
        content = b""
        for chunk in chunks:
            content += chunk
            _require_size(byte_count := byte_count + len(chunk))
        try:
            files[path] = content.decode()
        except UnicodeDecodeError:
            raise _build_binary_file_error(path) from None
    return files


def build_size_error() -> ServiceError:
    message = _("The files are over the editor's limit of %(limit)d KB. Upload a larger bot as a file.")
    return ServiceError(message % {"limit": MAX_KILOBYTES})


def _validate_path(path: str, files: Files) -> None:
    has_invalid_part = any(part in ("", ".", "..") for part in path.split("/"))
    if has_invalid_part or not path.isprintable() or "\\" in path or len(path.encode()) > MAX_PATH_BYTES:
        message = _("The file name “%(path)s” is invalid. Use a relative path, such as search/table.py.")
        raise ServiceError(message % {"path": quote_name(path)})
    for parent in PurePosixPath(path).parents:
        if str(parent) in files:
            raise ServiceError(_("%(path)s cannot be both a file and a directory.") % {"path": quote_name(parent)})


def _require_file_count(file_count: int) -> None:
    if not 1 <= file_count <= MAX_FILE_COUNT:
        message = _("The editor takes 1 to %(limit)d files, but there are %(count)d.")
        raise ServiceError(message % {"limit": MAX_FILE_COUNT, "count": file_count})


def _require_size(byte_count: int) -> None:
    if byte_count > MAX_KILOBYTES * 1024:
        raise build_size_error()


def _build_binary_file_error(path: str) -> ServiceError:
    return ServiceError(_("The editor takes only UTF-8 text, which %(path)s is not.") % {"path": quote_name(path)})
