"""Returns a user to the originating page after the login that a POST required."""

from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import resolve_url
from django.utils.http import url_has_allowed_host_and_scheme

from maklum_arena.common.middleware import GetResponse


def redirect_login_to_referrer(get_response: GetResponse) -> GetResponse:
    """`login_required` sets `next` to the request's URL, which may reject the GET that follows the login."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "POST" and isinstance(response, HttpResponseRedirect):
            location = urlsplit(response.url)
            is_login = location.path == resolve_url(settings.LOGIN_URL)
            if is_login and parse_qs(location.query).get("next") == [request.get_full_path()]:
                return redirect_to_login(_get_referrer_path(request))
        return response

    return middleware


def _get_referrer_path(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return resolve_url(settings.LOGIN_REDIRECT_URL)
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl()
