"""Static files have hashed URLs, and are compressed and immutable."""

import re
from urllib.parse import urljoin

from django.contrib.staticfiles import finders
from django.templatetags.static import static

from maklum_platform import static_files
from tests.arena.factories import create_client, create_user

REFERENCE_PATTERN = re.compile(r"""(?:from ?|import ?\(?|url\()["'](\.[^"'?#]+)""")


def test_pages_and_their_relative_references_load_immutable_files(visitor):
    staff_client = create_client(create_user(admin=True))
    html = "".join(staff_client.get(path).text for path in ("/", "/play/", "/admin/", "/api/v1/docs"))
    pending_urls, headers = set(re.findall(r'"(/static/[^"]+)"', html)), {}

    while pending_urls:
        response = visitor.get(url := pending_urls.pop())
        assert (response.status_code, "immutable" in response.headers["Cache-Control"]) == (200, True), url
        headers[url] = response.headers
        if "/maklum/" in url:
            pending_urls |= {urljoin(url, name) for name in REFERENCE_PATTERN.findall(response.text)} - set(headers)

    module, font = headers[static("maklum/viewer/boat.js")], next(headers[url] for url in headers if "woff2" in url)
    assert (module["Content-Type"], module["Content-Encoding"]) == ("text/javascript; charset=utf-8", "gzip")
    assert font["Content-Type"] == "font/woff2" and "Content-Encoding" not in font


def test_url_without_the_current_hash_is_revalidated_and_unlisted_files_are_not_served(visitor):
    for url in ("/static/maklum/site.css", "/static/0123456789ab/maklum/site.css"):
        response = visitor.get(url)
        assert response.headers["Cache-Control"] == "no-cache"
        assert visitor.get(url, headers={"If-None-Match": response.headers["ETag"]}).status_code == 304
    for url in ("/static/maklum/", "/static/%2e%2e/urls.py", "/static/%00"):
        assert visitor.get(url).status_code == 404
    assert visitor.post("/static/maklum/site.css").status_code == 405
    assert finders.find(static("maklum/site.css").removeprefix("/static/")) == finders.find("maklum/site.css")


def test_hash_follows_the_content(tmp_path, monkeypatch):
    monkeypatch.setattr(static_files, "list_static_files", lambda: {"site.css": tmp_path / "site.css"})
    prefixes = []
    for content in ("a", "b", "a"):
        (tmp_path / "site.css").write_text(content)
        prefixes.append(static_files.compute_hash_prefix.__wrapped__())

    assert prefixes[0] == prefixes[2] != prefixes[1]
