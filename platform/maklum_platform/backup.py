"""Backup and restore. A backup is a zip archive of an SQLite database and the uploads.

Rows are copied table by table, so a backup of SQLite or PostgreSQL restores into either. An older backup is
migrated before its rows are copied.
"""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from maklum_arena.common.disk_space import is_disk_full_error
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.storage import replace_durably
from maklum_arena.models import User, Version, Worker
from maklum_arena.models.constants import HOUSE

_DATABASE_FILENAME = "maklum.sqlite3"
_UPLOAD_NAME_PATTERN = re.compile(r"uploads/\w[\w.-]*")
_BATCH_SIZE = 500


def write_backup(path: Path) -> int:
    """Write one snapshot of the site, which may be running, to `path`. Return the number of uploads stored.

    If the file of an upload is missing, write the backup without it and raise FileNotFoundError.
    """
    with _report_full_disk(f"write {path}"):
        loader = MigrationLoader(connections[DEFAULT_DB_ALIAS])
        if not loader.applied_migrations:
            raise ServiceError(f"There is no site in {settings.DATA_DIRECTORY}. Name its directory with --data.")
        if loader.applied_migrations.keys() != loader.disk_migrations.keys():
            raise ServiceError(
                f"The migrations applied in {settings.DATA_DIRECTORY} belong to another release. "
                "Back up the site with that release, or start it first to migrate it."
            )
        if path.exists():
            raise ServiceError(f"{path} already exists. Choose another file name.")
        while True:
            with tempfile.TemporaryDirectory(dir=path.parent) as directory:
                archive_path = Path(directory, "backup.zip")
                stored_count, missing_uploads = _write_archive(archive_path)
                # A bot deleted since the snapshot would be restored without its code, so take a new snapshot.
                if missing_uploads.items() <= _get_uploads(DEFAULT_DB_ALIAS).items():
                    replace_durably(archive_path, path)
                    break
    if missing_uploads:
        details = "".join(f"\n  version {pk}: {default_storage.path(name)}" for pk, name in missing_uploads.items())
        raise FileNotFoundError(
            f"The backup is incomplete. Saved {stored_count} uploads and the database in {path}; "
            f"{len(missing_uploads)} missing:{details}"
        )
    return stored_count


def restore_backup(path: Path) -> None:
    """Replace the site's data with the backup at `path`. The site must be stopped and have no accounts."""
    if User.objects.exclude(username=HOUSE).exists():
        raise ServiceError("This site already has accounts. Restore into an empty data directory or database.")
    if Worker.objects.filter_live().exists():
        raise ServiceError("This site is running. Stop it, then restore.")
    try:
        with (
            _report_full_disk(f"restore {path}"),
            zipfile.ZipFile(path) as archive,
            tempfile.TemporaryDirectory(dir=settings.DATA_DIRECTORY) as directory,
        ):
            if _DATABASE_FILENAME not in archive.namelist():
                raise zipfile.BadZipFile(f"it does not contain {_DATABASE_FILENAME}")
            with _open_sqlite_database(Path(archive.extract(_DATABASE_FILENAME, directory))) as backup_alias:
                loader = MigrationLoader(connections[backup_alias])
                if loader.applied_migrations.keys() - loader.disk_migrations.keys():
                    raise ServiceError(f"{path} comes from a later release. Upgrade, then restore.")
                # Data migrations read the uploads.
                with _extract_uploads(archive):
                    call_command("migrate", database=backup_alias, verbosity=0)
                    _copy_rows(backup_alias, DEFAULT_DB_ALIAS)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ServiceError(f"{path} is not a valid backup: {error}.") from None


def _write_archive(path: Path) -> tuple[int, dict[int, str]]:
    """Return the number of uploads stored, and the names of the missing ones by version id."""
    database_path = path.with_name(_DATABASE_FILENAME)
    with _open_sqlite_database(database_path) as backup_alias:
        call_command("migrate", database=backup_alias, verbosity=0)
        with _open_snapshot() as snapshot_alias:
            _copy_rows(snapshot_alias, backup_alias)
        uploads = _get_uploads(backup_alias)
    missing_uploads = {}
    path.touch(0o600)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(database_path, _DATABASE_FILENAME)
        for version_id, name in uploads.items():
            try:
                with default_storage.open(name) as upload, archive.open(name, "w") as member:
                    shutil.copyfileobj(upload, member)
            except FileNotFoundError:
                missing_uploads[version_id] = name
    return len(uploads) - len(missing_uploads), missing_uploads


@contextmanager
def _extract_uploads(archive: zipfile.ZipFile) -> Iterator[None]:
    """Save the uploads of `archive` in the file storage. If the block raises, delete those that were new."""
    with ExitStack() as rollback:
        for name in filter(_UPLOAD_NAME_PATTERN.fullmatch, archive.namelist()):
            if not default_storage.exists(name):
                rollback.callback(default_storage.delete, name)
            with archive.open(name) as member:
                default_storage.save(name, File(member))
        yield
        rollback.pop_all()


@contextmanager
def _report_full_disk(operation: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_disk_full_error(error):
            raise OSError(f"Cannot {operation}: the disk is full. Free some space and try again.") from None
        raise


def _get_uploads(alias: str) -> dict[int, str]:
    return dict(Version.objects.using(alias).exclude(upload="").values_list("pk", "upload"))


def _copy_rows(source_alias: str, target_alias: str) -> None:
    """Replace all rows of `target_alias` with those of `source_alias`.

    Uses raw SQL, because the ORM would overwrite the automatic timestamps.
    """
    models: list[type[Model]] = [model for model in apps.get_models(include_auto_created=True) if model is not Session]
    connection = connections[target_alias]
    quote = connection.ops.quote_name
    with transaction.atomic(using=target_alias), connection.cursor() as cursor:
        for model in models:
            cursor.execute(f"DELETE FROM {quote(model._meta.db_table)}")
        for model in models:
            fields = model._meta.concrete_fields
            columns = ", ".join(quote(field.column or "") for field in fields)
            insert_sql = (
                f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            )
            rows = model._base_manager.using(source_alias).values_list(*(field.attname for field in fields))
            for batch in batched(rows.iterator(_BATCH_SIZE), _BATCH_SIZE, strict=False):
                prepared_rows = [
                    [field.get_db_prep_save(value, connection) for field, value in zip(fields, row, strict=True)]
                    for row in batch
                ]
                cursor.executemany(insert_sql, prepared_rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


@contextmanager
def _open_snapshot() -> Iterator[str]:
    """Yield the alias of a second connection, whose transaction reads one snapshot and blocks no writer."""
    site_connection = connections[DEFAULT_DB_ALIAS]
    options = {} if site_connection.vendor == "sqlite" else site_connection.settings_dict["OPTIONS"]
    with (
        _open_connection("snapshot", site_connection.settings_dict | {"OPTIONS": options}) as alias,
        transaction.atomic(using=alias),
    ):
        if site_connection.vendor == "postgresql":
            connections[alias].cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield alias


def _open_sqlite_database(path: Path) -> AbstractContextManager[str]:
    return _open_connection("backup", {"ENGINE": "django.db.backends.sqlite3", "NAME": path})


@contextmanager
def _open_connection(alias: str, database_settings: dict[str, Any]) -> Iterator[str]:
    settings_by_alias = connections.configure_settings({DEFAULT_DB_ALIAS: database_settings})
    connections.settings[alias] = settings_by_alias[DEFAULT_DB_ALIAS]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]
