"""The file response for a starter kit, shared by pages and the API."""

import io
import zipfile

from django.http import FileResponse, Http404

from maklum_sandbox.kit_files import read_kit_files
from maklum_sandbox.languages import LANGUAGES


def build_kit_response(language: str) -> FileResponse:
    directory = LANGUAGES[language].kit if language in LANGUAGES else None
    if directory is None:
        raise Http404
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in read_kit_files(directory).items():
            archive.writestr(path, content)
    buffer.seek(0)
    return FileResponse(buffer, filename=f"maklum-{language}.zip", as_attachment=True)
