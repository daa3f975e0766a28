"""Renders the replay viewer as one HTML page that embeds its scripts, styles and fonts."""

import hashlib
import json
import re
from base64 import b64encode
from pathlib import Path

from django.conf import settings
from django.template import Context, Engine

import maklum_arena
from maklum_arena.replays.viewer.translations import get_viewer_translations

_APP_DIRECTORY = Path(maklum_arena.__file__).parent
_STATIC_DIRECTORY = _APP_DIRECTORY / "static" / "maklum"
_STYLESHEETS = ("site.css", "viewer/board.css", "viewer/stage.css", "viewer/viewer.css")
_IMPORT_PATTERN = re.compile(r'from "\./([\w-]+\.js)"')
_FONT_URL_PATTERN = re.compile(r'url\("([^"]+\.woff2)"\)')


def render_standalone_page() -> str:
    """The page in English, without a match. It needs no site settings or database."""
    if not settings.configured:
        settings.configure(USE_I18N=False)
    module_urls = _collect_modules("file-page.js", {})
    import_map = json.dumps({"imports": module_urls})
    context = {
        "viewer_translations": get_viewer_translations(),
        "stylesheets": [_encode_stylesheet(_STATIC_DIRECTORY / name) for name in _STYLESHEETS],
        "entry_module": module_urls["file-page.js"],
        "import_map": import_map,
        "import_map_hash": b64encode(hashlib.sha256(import_map.encode()).digest()).decode(),
    }
    engine = Engine(dirs=[str(_APP_DIRECTORY / "templates")], libraries={"i18n": "django.templatetags.i18n"})
    return engine.get_template("replays/file.html").render(Context(context))


def _collect_modules(name: str, module_urls: dict[str, str]) -> dict[str, str]:
    """Add module `name` and its imports to `module_urls` as data URLs: a file:// page cannot import other files."""
    source = (_STATIC_DIRECTORY / "viewer" / name).read_text(encoding="utf-8")
    module_urls[name] = _encode_data_url("text/javascript", _IMPORT_PATTERN.sub(r'from "\1"', source).encode())
    for imported_name in _IMPORT_PATTERN.findall(source):
        if imported_name not in module_urls:
            _collect_modules(imported_name, module_urls)
    return module_urls


def _encode_stylesheet(path: Path) -> str:
    def embed_font(font_match: re.Match[str]) -> str:
        return f'url("{_encode_data_url("font/woff2", (path.parent / font_match[1]).read_bytes())}")'

    return _encode_data_url("text/css", _FONT_URL_PATTERN.sub(embed_font, path.read_text(encoding="utf-8")).encode())


def _encode_data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
