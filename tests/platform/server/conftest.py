import httpx
import pytest


@pytest.fixture
def visitor(asgi_server):
    """An anonymous client of the real application."""
    with httpx.Client(base_url=asgi_server.url, verify=False, timeout=60) as client:
        yield client


@pytest.fixture
def rendered_paths(asgi_server, monkeypatch):
    """The path of each request that reaches Django."""
    gateway, paths = asgi_server.application.gateway, []
    call_handler = gateway.call_handler

    def record_path(scope, body):
        paths.append(scope["path"])
        return call_handler(scope, body)

    monkeypatch.setattr(gateway, "call_handler", record_path)
    return paths
