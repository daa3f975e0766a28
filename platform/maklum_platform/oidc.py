"""Converts the MAKLUM_OIDC_* environment variables to allauth's settings."""

from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

_LOOPBACK_HOSTS = "localhost", "127.0.0.1", "::1"


def build_provider_settings(issuer: str, client_id: str, client_secret: str) -> dict[str, Any]:
    url = urlsplit(issuer)
    # allauth relies on TLS, and not on the ID token's signature, to authenticate the provider.
    if not url.hostname or not (url.scheme == "https" or (url.scheme == "http" and url.hostname in _LOOPBACK_HOSTS)):
        raise ImproperlyConfigured(f"MAKLUM_OIDC_ISSUER must be an https URL, or http on loopback, not {issuer!r}.")
    if not (client_id and client_secret):
        raise ImproperlyConfigured("MAKLUM_OIDC_ISSUER requires MAKLUM_OIDC_CLIENT_ID and MAKLUM_OIDC_CLIENT_SECRET.")
    app = {
        "provider_id": "oidc",
        "client_id": client_id,
        "secret": client_secret,
        "settings": {"server_url": issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    return {"openid_connect": {"APPS": [app]}}
