"""Builds the absolute URL of a link that staff pass on to someone else."""

from django.conf import settings
from django.http import HttpRequest


def build_public_url(request: HttpRequest, path: str) -> str:
    """Staff may be browsing a host name, such as localhost, that the link's recipient cannot reach."""
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)
