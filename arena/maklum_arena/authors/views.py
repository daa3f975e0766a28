"""The Write a bot page and its downloads."""

import io

from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from maklum_arena.authors.downloads import build_kit_response
from maklum_arena.authors.wheel import build_wheel, build_wheel_url
from maklum_arena.common.exceptions import MissingFileError
from maklum_arena.jobs.selectors import get_sandbox_setup_hint, get_supported_languages
from maklum_arena.models import SiteSettings, Worker
from maklum_sandbox.languages import LANGUAGES


def show_author_guide(request: HttpRequest) -> HttpResponse:
    context = {
        "languages": [LANGUAGES[name] for name in get_supported_languages() or ["python"]],
        "architectures": sorted(set(Worker.objects.filter_live().values_list("architecture", flat=True)) - {""}),
        "setup_hint": get_sandbox_setup_hint(),
        "site": SiteSettings.load(),
        "site_url": request.build_absolute_uri("/").removesuffix("/"),
        "wheel_url": build_wheel_url(request),
    }
    return render(request, "authors/guide.html", context)


def download_kit(request: HttpRequest, language: str) -> FileResponse:
    return build_kit_response(language)


@login_not_required  # An installer has no session, and the wheel contains only this project's code.
def download_wheel(request: HttpRequest, filename: str) -> FileResponse:
    wheel = build_wheel()
    if filename != wheel.filename:
        raise MissingFileError(_("The site was upgraded. Copy the current install command from its Write a bot page."))
    return FileResponse(io.BytesIO(wheel.content), filename=filename, as_attachment=True)
