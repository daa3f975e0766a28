"""The colour theme that a visitor has chosen, which site.js stores in a cookie."""

from collections.abc import Mapping

THEME_COOKIE_NAME = "theme"


def get_theme(cookies: Mapping[str, str]) -> str:
    """Empty if the page follows the system's theme."""
    theme = cookies.get(THEME_COOKIE_NAME, "")
    return theme if theme in ("light", "dark") else ""
