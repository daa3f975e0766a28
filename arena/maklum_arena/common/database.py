"""Reads the database server's clock."""

from datetime import datetime

from django.db import connection
from django.utils import timezone


def get_database_time() -> datetime:
    """The reference time for requests and deadlines, so that the hosts' clocks need not be synchronized."""
    if connection.vendor == "sqlite":  # It uses this host's clock, but truncates it to milliseconds.
        return timezone.now()
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        timestamp: datetime = cursor.fetchone()[0]
    return timestamp
