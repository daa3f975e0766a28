import os
import shutil
import signal
import threading
from contextlib import ExitStack, closing

import pytest
from django.test import Client
from django.utils import translation

from tests.event_streams import open_page_stream
from tests.live_site import LiveSite
from tests.oidc_provider import OidcProvider
from tests.requirements import require_dependency

# Playwright keeps an event loop running in the test's thread, which Django would treat as an async context.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"


# A background job inherits SIG_IGN for SIGINT, and would pass it on to the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_database = item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
        if uses_database and "browser" not in item.fixturenames:
            item.add_marker("database")


@pytest.fixture(autouse=True)
def reset_language():
    """A request leaves its language active in the thread, which would affect the next test."""
    translation.deactivate()


@pytest.fixture(autouse=True)
def reset_stream_limit(monkeypatch):
    """Unlike a server, the test client does not close a download that a test leaves unread."""
    from maklum_arena.common import limited_streams

    monkeypatch.setattr(limited_streams, "_stream_semaphore", threading.Semaphore(limited_streams.MAX_STREAMS))


@pytest.fixture
def site(db, settings, tmp_path):
    """A new site's database, in this process. With `live_server` or `transactional_db`, commits are real."""
    from maklum_arena.bots.services.initial_data import create_initial_data

    settings.MEDIA_ROOT = tmp_path / "files"
    create_initial_data()


@pytest.fixture
def asgi_server(transactional_db, site):
    """The real ASGI application on Granian, in this process. `client` calls only Django."""
    from tests.asgi_server import serve_application

    with serve_application() as server:
        yield server


@pytest.fixture
def live_server(transactional_db):
    """Replaces pytest-django's WSGI server, which cannot serve the event streams that pages open."""
    from tests.asgi_server import serve_application

    with serve_application() as server:
        yield server


@pytest.fixture
def _live_server_helper():
    """Disables pytest-django's automatic fixture of this name, which configures only its own `live_server`."""


@pytest.fixture
def open_stream(asgi_server):
    """A function that subscribes to a path. With a `user`, the stream's `client` has its new session."""
    with ExitStack() as streams:

        def open_stream(path, user=None, language="en", session_key=None):
            client = Client()
            if user:
                client.force_login(user)
                session_key = client.session.session_key
            stream = open_page_stream(asgi_server.url, path, session_key, language)
            stream.client = client
            return streams.enter_context(closing(stream))

        yield open_stream


@pytest.fixture
def worker_process(site):
    """A worker in this process, with a real sandbox. It runs a job only when `run_next_job` is called."""
    from maklum_arena.models import Worker
    from maklum_arena.worker.process import WorkerProcess

    with closing(WorkerProcess(Worker.Lane.SLOT, "bubblewrap")) as worker_process:
        require_dependency(worker_process.sandbox, "a working bubblewrap")
        yield worker_process


@pytest.fixture
def run_pending_jobs(worker_process):
    """A function that runs jobs until none is pending."""

    def run_pending_jobs():
        while worker_process.run_next_job():
            pass

    return run_pending_jobs


@pytest.fixture(scope="session")
def working_sandbox():
    from maklum_sandbox.backends import open_sandbox
    from maklum_sandbox.sandbox import SandboxUnavailable

    try:
        open_sandbox("bubblewrap", "tests").close()
    except SandboxUnavailable:
        require_dependency(False, "a working bubblewrap")


@pytest.fixture(scope="module")
def live_site(tmp_path_factory, working_sandbox):
    """A real `maklum up` whose house bots are deactivated on the ladders."""
    with LiveSite(tmp_path_factory.mktemp("site"), "--sandbox", "bubblewrap").deactivate_house_bots() as site:
        yield site


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    names = ("chromium", "chromium-browser", "google-chrome")
    path = require_dependency(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, request):
    """A browser page. The test fails if the page logs a console error or raises an exception."""
    for name in {"live_server", "asgi_server"} & set(request.fixturenames):
        request.getfixturevalue(name)  # Set up first, so that it outlives the page's streams.
    errors = []
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert errors == []


@pytest.fixture(scope="module")
def oidc_provider():
    """A provider on loopback. `LiveSite(..., environment=oidc_provider.environment)` logs in through it."""
    from oidc_provider_mock import run_server_in_thread

    with run_server_in_thread() as server:
        provider = OidcProvider(server.server_port)
        with provider.client:
            yield provider
