"""Django setup and database migration at the start of a process."""

import os
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def start_django(data_directory: Path | None = None) -> None:
    if data_directory:
        os.environ["MAKLUM_DATA"] = str(data_directory.absolute())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "maklum_platform.settings")
    # The rating fit is many small operations. BLAS threads would slow it down and compete with the bots for cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    django.setup()


def migrate_database() -> None:
    """Apply pending migrations, and create the ladders and house bots of a new site."""
    from maklum_arena.bots.services.initial_data import create_initial_data

    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, skip_checks=True)
    create_initial_data()
