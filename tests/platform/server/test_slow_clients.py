"""Slow, oversized and numerous clients of a real web process."""

import json
import resource
import socket
import sys
from contextlib import ExitStack

import httpx
import pytest

from maklum_platform.server.connections import REQUEST_THREAD_COUNT
from tests.live_site import LiveSite
from tests.samples import GREEDY

OPEN_FILE_LIMIT = 200
SERVER_WITH_LOW_FILE_LIMIT = f"""#!{sys.executable}
import resource
from maklum_platform.cli.main import main
if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, ({OPEN_FILE_LIMIT}, {resource.getrlimit(resource.RLIMIT_NOFILE)[1]}))
    main()
"""
CREATE_TOKEN_SCRIPT = """
from maklum_arena.accounts.services import management, tokens
print(tokens.issue_token(management.create_account("author"), "test")[1])
"""
MULTIPART = "multipart/form-data; boundary=x"
FILE_START = b'--x\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
FILE_END = b"\r\n--x--\r\n"


@pytest.fixture(scope="module")
def web_site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    command = directory / "maklum"
    command.write_text(SERVER_WITH_LOW_FILE_LIMIT)
    command.chmod(0o700)
    site = LiveSite(directory, command=command)
    site.token = site.run_python(CREATE_TOKEN_SCRIPT).strip()
    with ExitStack() as stack:
        yield stack.push(site.start("web"))


def start_upload(site, content_length):
    client = socket.create_connection(("127.0.0.1", site.port), timeout=20)
    client.sendall(
        f"POST /api/v1/bots/mine/versions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token}\r\n"
        f"Content-Type: {MULTIPART}\r\nContent-Length: {content_length}\r\n\r\n".encode()
        + FILE_START
    )
    return client


def check_health(site):
    return httpx.get(f"{site.url}/healthz", timeout=20, verify=False).status_code


def test_stalled_uploads_occupy_no_thread(web_site):
    with ExitStack() as stack:
        for _ in range(2 * REQUEST_THREAD_COUNT):
            stack.enter_context(start_upload(web_site, 100_000))

        assert [check_health(web_site) for _ in range(3)] == [200] * 3


def test_connections_are_not_limited_by_the_soft_limit_of_open_files(web_site):
    with ExitStack() as stack:
        for _ in range(OPEN_FILE_LIMIT + 50):
            stack.enter_context(socket.create_connection(("127.0.0.1", web_site.port), timeout=20))

        assert check_health(web_site) == 200


def test_chunked_upload_is_accepted_within_the_limit(web_site):
    api, headers = web_site.create_api_client(web_site.token), {"Content-Type": MULTIPART}
    parts = [FILE_START, GREEDY.encode(), b"#" * 100_000, FILE_END]

    accepted = api.post("bots/mine/versions", content=iter(parts), headers=headers)
    rejected = api.post("bots/mine/versions", content=iter([FILE_START, *[bytes(2**20)] * 21]), headers=headers)

    assert (accepted.request.headers["Transfer-Encoding"], accepted.status_code) == ("chunked", 201)
    assert rejected.status_code == 413 and "20 MB" in rejected.json()["detail"]


def test_declared_oversized_body_is_rejected_before_it_is_sent(web_site):
    with start_upload(web_site, 10**12) as client:
        assert client.recv(1000).startswith(b"HTTP/1.1 413")


def test_oversized_json_gets_a_json_error_that_names_the_limit(web_site):
    response = web_site.create_api_client().post("play", content=json.dumps({"rules": "x" * 3_000_000}))

    assert response.status_code == 413 and "2.5 MB" in response.json()["detail"]


def test_second_file_gets_a_json_error_that_names_the_limit(web_site):
    files = [("file", ("bot.py", GREEDY)), ("file", ("other.py", GREEDY))]

    response = web_site.create_api_client(web_site.token).post("bots/mine/versions", files=files)

    assert response.status_code == 400 and "one file" in response.json()["detail"]
