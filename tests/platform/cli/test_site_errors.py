"""Client behaviour on stubbed responses: proxy errors, redirects, restarts and links to other hosts."""

import json
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from maklum_platform.cli.submit import derive_bot_name

ME_RESPONSE = 200, {"username": "nok"}


class StubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers["Authorization"]))
        status, body = self.server.responses.pop(0)
        self.send_response(status)
        if status == 302:
            self.send_header("Location", body)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    do_POST = do_GET

    def log_message(self, *_): ...


@pytest.fixture
def start_stub_server():
    servers = []

    def start_stub_server(*responses):
        server = HTTPServer(("127.0.0.1", 0), StubHandler)
        server.responses, server.requests, server.url = list(responses), [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return server

    yield start_stub_server
    for server in servers:
        server.shutdown()
        server.server_close()


def test_login_stores_piped_token_with_mode_0600(maklum, start_stub_server):
    site = start_stub_server(ME_RESPONSE)
    output = maklum("login", f"{site.url}/account/tokens/", stdin_text="secret\r\n").stdout
    assert "as nok" in output
    assert "secret" not in output
    assert site.requests == [("/api/v1/me", "Bearer secret")]
    assert stat.S_IMODE(maklum.login_file.stat().st_mode) == 0o600


def test_token_is_never_sent_to_another_host(maklum, start_stub_server):
    other_site = start_stub_server(ME_RESPONSE)
    first_page = {"items": [], "next": f"{other_site.url}/api/v1/bots?owner=nok&after=5"}
    site = start_stub_server(
        ME_RESPONSE,
        ME_RESPONSE,
        (200, first_page),
        (200, {"items": [], "next": None}),
        (302, f"{other_site.url}/api/v1/me"),
    )
    maklum("login", site.url, "--token", "secret")
    maklum("status")
    assert site.requests[-1][0] == "/api/v1/bots?owner=nok&after=5"
    assert f"redirects to {other_site.url}" in maklum.run_expecting_error("status", status=1)
    assert "Invalid token" in maklum.run_expecting_error("login", other_site.url)
    assert other_site.requests == []


@pytest.mark.parametrize(
    ("response", "expected_message"),
    [((200, "<html>"), "not a Mak Lum site"), ((200, {}), "not a Mak Lum site"), ((502, "<html>"), "502")],
)
def test_failed_login_names_the_cause_and_saves_no_credentials(maklum, start_stub_server, response, expected_message):
    assert expected_message in maklum.run_expecting_error(
        "login", start_stub_server(response).url, "--token", "secret", status=1
    )
    assert not maklum.login_file.exists()


def test_submit_retries_server_error_and_status_reports_unreachable_site(maklum, start_stub_server):
    version = {"id": 1, "bot": "kit", "number": 1, "url": "/", "held": True, "status": "pending"}
    site = start_stub_server(ME_RESPONSE, (201, version), (502, "<html>"), (200, version | {"status": "ready"}))
    maklum("login", site.url, "--token", "secret")
    assert maklum.run_json("submit", "kit", "--hold")["status"] == "ready"

    site.responses += [(200, version), (200, version)]
    assert "still waiting" in maklum("submit", "kit", "--wait", "0", status=1).stdout

    site.shutdown()
    site.server_close()
    assert "cannot be reached" in maklum.run_expecting_error("status", status=1)


@pytest.mark.parametrize("path", ["tiger.py", "tiger.zip", "tiger.tar.gz", "tiger/bot.py", "tiger/Main.java"])
def test_bot_name_is_derived_from_file_or_directory(path):
    assert derive_bot_name(Path(path)) == "tiger"
