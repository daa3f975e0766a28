"""CSRF protection for the forms of cached pages, which carry a token only for a signed-in user."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt, csrf_protect


def exempt_anonymous_from_csrf(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a `view` that signs nobody in, so that a forged anonymous request gains no authority."""
    protected_view = csrf_protect(view)

    @csrf_exempt
    @wraps(view)
    def select_view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        return (protected_view if request.user.is_authenticated else view)(request, **arguments)

    return select_view
