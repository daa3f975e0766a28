"""The file response for an uploaded source, shared by pages and the API."""

from django.http import FileResponse, Http404
from django.utils.translation import gettext as _

from maklum_arena.bots.version_files import require_source_reader
from maklum_arena.common.exceptions import MissingFileError
from maklum_arena.common.permissions import RequestUser
from maklum_arena.models import Version


def build_source_response(user: RequestUser, version: Version) -> FileResponse:
    require_source_reader(user, version)
    if not version.upload:
        raise Http404
    try:
        file = version.upload.open("rb")
    except FileNotFoundError:
        raise MissingFileError(
            _("The file of %(version)s is missing from the site's storage. Upload the same content to restore it.")
            % {"version": version}
        ) from None
    filename = version.filename or f"version-{version.pk}"
    return FileResponse(file, as_attachment=True, filename=filename, content_type="application/octet-stream")
