"""Requests pass through the ASGI layer to Django unchanged."""

from maklum_arena.models import Ladder
from maklum_platform.server import gateway


def test_pages_cookies_and_downloads_pass_through(visitor):
    assert "csrftoken" in visitor.get("/accounts/login/").cookies
    assert visitor.get("/api/v1/kits/python").content.startswith(b"PK")
    assert visitor.head("/kits/python.zip").headers["Content-Type"] == "application/zip"
    assert visitor.get("/%ff%E0%B8%81/").status_code == 404
    assert 'lang="th"' in visitor.get("/rules/", headers=[("Cookie", "a=1"), ("Cookie", "django_language=th")]).text


def test_full_request_queue_gives_503(visitor, monkeypatch):
    monkeypatch.setattr(gateway, "MAX_PENDING_REQUESTS", 0)

    for response in (visitor.get("/rules/"), visitor.post("/language/")):
        assert (response.status_code, response.headers["Retry-After"]) == (503, "5")


def test_api_reports_every_error_as_json(visitor, monkeypatch):
    monkeypatch.setattr(Ladder, "objects", None)
    responses = [
        visitor.get("/api/v1/ladders"),
        visitor.get("/api/v1/ladders", headers={"Host": "unlisted.invalid"}),
        visitor.get("/api/v1/bots?" + "&".join(["a=1"] * 1001)),
    ]

    assert [response.status_code for response in responses] == [500, 400, 400]
    assert all(response.json()["detail"] for response in responses)
