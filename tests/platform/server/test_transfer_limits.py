"""Timeouts and totals for request bodies and downloads."""

import asyncio
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from django.http import StreamingHttpResponse
from django.urls import path

from maklum_arena import urls
from maklum_platform.server import gateway, request_bodies
from maklum_platform.server.connections import REQUEST_THREAD_COUNT
from tests.live_site import wait_until

DOWNLOAD_CHUNK_COUNT = 2000
closed_downloads = []


def stream_zeros(request):
    def generate_chunks():
        try:
            for index in range(DOWNLOAD_CHUNK_COUNT):
                if index == 2 and "fail" in request.GET:
                    raise ValueError("The download failed.")
                yield bytes(2**16)
        finally:
            closed_downloads.append(index)

    return StreamingHttpResponse(generate_chunks())


urlpatterns = [path("zeros", stream_zeros), *urls.urlpatterns]


@pytest.fixture
def download_route(settings):
    settings.ROOT_URLCONF = __name__
    closed_downloads.clear()


def send_request(server, request_line, content_length=0, body=b""):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=20)
    client.sendall(f"{request_line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {content_length}\r\n\r\n".encode())
    client.sendall(body)
    return client


@pytest.mark.parametrize("drip", [b"", b"x"], ids=["stalled", "too slow"])
def test_slow_body_times_out(asgi_server, monkeypatch, drip):
    monkeypatch.setattr(request_bodies, "IDLE_TIMEOUT_SECONDS", 0.2)

    with send_request(asgi_server, "POST /api/v1/play", 1000, b"{") as client:
        for _ in range(200):
            if select.select([client], [], [], 0.05)[0]:
                break
            client.sendall(drip)
        assert client.recv(1000, socket.MSG_DONTWAIT).startswith(b"HTTP/1.1 408")


def test_total_of_buffered_bodies_is_bounded_and_leaves_room_for_forms(asgi_server, visitor, monkeypatch):
    monkeypatch.setattr(request_bodies, "MAX_BUFFERED_BYTES", 1_600_000)
    receiver = asgi_server.application.gateway.body_receiver

    with send_request(asgi_server, "POST /api/v1/play", 2_000_000, bytes(1_500_000)):
        wait_until(lambda: receiver.buffered_bytes == 1_500_000, interval=0.005)
        rejected = visitor.post("/api/v1/play", content=bytes(1_000_000))
        assert rejected.status_code == 503 and "Too many uploads" in rejected.json()["detail"]
        assert visitor.post("/language/", data={"language": "th"}).status_code == 302

    wait_until(lambda: receiver.buffered_bytes == 0, interval=0.005)


def test_unread_downloads_occupy_no_thread_and_end_at_a_disconnect(download_route, asgi_server):
    barrier = threading.Barrier(REQUEST_THREAD_COUNT, timeout=20)

    async def occupy_every_thread():
        run_in_thread = asgi_server.application.gateway.run_in_thread
        await asyncio.gather(*(run_in_thread(barrier.wait) for _ in range(REQUEST_THREAD_COUNT)))

    with ExitStack() as stack:
        for _ in range(3):
            assert stack.enter_context(send_request(asgi_server, "GET /zeros")).recv(12) == b"HTTP/1.1 200"
        with ThreadPoolExecutor(1) as executor:  # A browser test may have left a loop running in this thread.
            executor.submit(asyncio.run, occupy_every_thread()).result()
        assert not closed_downloads

    wait_until(lambda: len(closed_downloads) == 3, interval=0.005)
    assert max(closed_downloads) < DOWNLOAD_CHUNK_COUNT / 2


def test_unread_download_times_out_and_does_not_look_complete(download_route, visitor, monkeypatch):
    monkeypatch.setattr(gateway, "SEND_TIMEOUT_SECONDS", 0.2)

    with visitor.stream("GET", "/zeros", timeout=20) as response:
        wait_until(lambda: closed_downloads, interval=0.005)
        with pytest.raises((httpx.RemoteProtocolError, httpx.ReadError)):
            response.read()


def test_failed_download_does_not_look_complete(download_route, visitor):
    with pytest.raises((httpx.RemoteProtocolError, httpx.ReadError)):
        visitor.get("/zeros?fail", timeout=20)
