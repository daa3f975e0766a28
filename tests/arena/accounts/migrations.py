"""Runs a data migration's function on the current schema."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader


def run_data_migration(function_name):
    (name,) = (name for _, name in MigrationLoader(None).disk_migrations if name.endswith(f"_{function_name}"))
    function = getattr(import_module(f"maklum_arena.migrations.{name}"), function_name)
    function(apps, SimpleNamespace(connection=connection))
