import os

import pytest

from tests.sandbox.bot_factory import BotFactory

_BACKENDS = ["bubblewrap", "docker", "none"] if os.environ.get("TEST_ALL_BACKENDS") else ["bubblewrap"]


@pytest.fixture(params=_BACKENDS)
def sampled_backend(request, get_shared_sandbox, tmp_path):
    """bubblewrap in CI, and every backend in `scripts/soak projects`."""
    return BotFactory(get_shared_sandbox(request.param), tmp_path)
