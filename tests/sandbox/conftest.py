import os
import secrets

import pytest

from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.sandbox import SandboxUnavailable
from tests.requirements import require_dependency
from tests.sandbox.bot_factory import BotFactory


@pytest.fixture(scope="session")
def open_test_sandbox():
    def open_test_sandbox(name, owner=None):
        if name == "docker":
            require_dependency(os.environ.get("DOCKER_HOST"), "DOCKER_HOST, as scripts/docker-for-tests prints it")
        try:
            return open_sandbox(name, owner or f"test-{secrets.token_hex(4)}")
        except SandboxUnavailable as error:
            reason = str(error)
        return require_dependency(False, f"{name}: {reason}")

    return open_test_sandbox


@pytest.fixture(scope="session")
def get_shared_sandbox(open_test_sandbox):
    sandboxes = {}

    def get_sandbox(name):
        if name not in sandboxes:
            sandboxes[name] = open_test_sandbox(name)
        return sandboxes[name]

    yield get_sandbox
    for sandbox in sandboxes.values():
        sandbox.close()


@pytest.fixture(params=["bubblewrap", "docker"])
def backend(request):
    return request.param


@pytest.fixture
def isolated(backend, get_shared_sandbox, tmp_path):
    return BotFactory(get_shared_sandbox(backend), tmp_path)


@pytest.fixture(params=["none", "bubblewrap", "docker"])
def any_backend(request, get_shared_sandbox, tmp_path):
    return BotFactory(get_shared_sandbox(request.param), tmp_path)
