"""Enforces the site setting that requires a login for every page and API call."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase

from maklum_arena.common.errors import build_unauthorized_response
from maklum_arena.models import SiteSettings


class LoginOnlyMiddleware(LoginRequiredMiddleware):
    """Views that visitors need are decorated with `login_not_required`."""

    def process_view(
        self,
        request: HttpRequest,
        view_func: Callable[..., HttpResponseBase],
        view_args: tuple[Any, ...],
        view_kwargs: dict[str, Any],
    ) -> HttpResponseBase | None:
        is_api_request = request.path.startswith("/api/")
        if is_api_request and "Authorization" in request.headers:
            return None  # Every endpoint rejects a header that is not a valid token.
        if request.user.is_authenticated or not getattr(view_func, "login_required", True):
            return None
        if not SiteSettings.objects.filter(login_required=True).exists():
            return None
        if is_api_request:
            return build_unauthorized_response(request)
        return self.handle_no_permission(request, view_func)
