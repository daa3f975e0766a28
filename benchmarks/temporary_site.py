"""Django on a temporary database in the benchmark's own process, for benchmarks that call services directly."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from maklum_platform.server import bootstrap
from tests import services


@contextmanager
def start_service_environment(use_postgres: bool) -> Iterator[dict[str, str]]:
    """Yield the environment variables of a new PostgreSQL and Redis, or those of the embedded default."""
    with ExitStack() as stack:
        yield {
            "DATABASE_URL": stack.enter_context(services.run_postgres()) if use_postgres else "",
            "REDIS_URL": stack.enter_context(services.Redis()).url if use_postgres else "",
        }


@contextmanager
def open_temporary_site(use_postgres: bool = "--postgres" in sys.argv) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as directory, start_service_environment(use_postgres) as environment:
        os.environ.update(environment, MAKLUM_DATA=directory, DJANGO_SETTINGS_MODULE="maklum_platform.settings")
        bootstrap.start_django()
        bootstrap.migrate_database()
        import maklum_platform.server.celery_app  # noqa: F401

        yield
