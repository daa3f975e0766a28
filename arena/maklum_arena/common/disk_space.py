"""Detects a full disk, from an exception or from the free space."""

import errno
import logging
import os
import sqlite3
import tempfile
import threading
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection, transaction

from maklum_sandbox.intake import MAX_UPLOAD_BYTES

_POSTGRESQL_DISK_FULL = "53100"
_MAX_RESERVE_FRACTION = 0.05
_PROBE_BYTES = 256 * 1024

_write_failed = threading.Event()


def is_disk_full_error(error: BaseException | None) -> bool:
    """Whether `error`, or an exception in its chain of causes, reports a full disk or an exceeded disk quota."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        if getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL:
            return True
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if primary_code == sqlite3.SQLITE_FULL:
            return True
        # SQLite reports a generic error when it cannot create or extend its WAL index.
        if primary_code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and find_full_directory():
            return True
        error = error.__cause__ or error.__context__
    return False


def find_full_directory() -> Path | None:
    """The first directory of the site whose file system has no inodes, or too little space for an upload."""
    for directory in map(Path, (settings.DATA_DIRECTORY, settings.MEDIA_ROOT, tempfile.gettempdir())):
        try:
            usage = os.statvfs(directory)
        except FileNotFoundError:
            continue
        reserve_bytes = min(MAX_UPLOAD_BYTES, usage.f_blocks * usage.f_frsize * _MAX_RESERVE_FRACTION)
        if usage.f_bavail * usage.f_frsize < reserve_bytes or (usage.f_files and not usage.f_favail):
            return directory
    return None


def record_write_failure() -> None:
    """Make `is_disk_full` try a real write, until one succeeds."""
    _write_failed.set()


def is_disk_full() -> bool:
    if find_full_directory():
        return True
    # The local free space reflects neither a disk quota nor the disk of a database server.
    if _write_failed.is_set():
        try:
            _write_probe()
        except (OSError, DatabaseError) as error:
            if is_disk_full_error(error):
                return True
            raise
        _write_failed.clear()
    return False


def _write_probe() -> None:
    with tempfile.TemporaryFile(dir=settings.DATA_DIRECTORY) as file:
        file.write(bytes(_PROBE_BYTES))
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("CREATE TEMPORARY TABLE disk_probe ON COMMIT DROP AS SELECT generate_series(1, 10000)")


class DiskFullLogFilter(logging.Filter):
    """Replaces the traceback of a disk-full error with its cause, on the same line."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and is_disk_full_error(record.exc_info[1]):
            record.msg, record.args = f"{record.getMessage().partition('\n')[0]} (the disk is full)", None
            record.exc_info = record.exc_text = None
        return True
