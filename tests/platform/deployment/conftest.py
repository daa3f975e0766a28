import os
import shutil

import pytest

from tests import services
from tests.requirements import require_dependency


@pytest.fixture
def postgres():
    require_dependency(services.find_postgres_bin_directory(), "PostgreSQL")
    with services.run_postgres() as url:
        yield url


@pytest.fixture
def redis():
    require_dependency(shutil.which("redis-server"), "Redis")
    with services.Redis() as server:
        yield server


@pytest.fixture
def docker_engine():
    require_dependency(os.environ.get("DOCKER_HOST"), "DOCKER_HOST, as scripts/docker-for-tests prints it")
