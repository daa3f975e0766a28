"""The heartbeat file, which health checks read for processes that serve no HTTP requests."""

from pathlib import Path

from django.conf import settings


def touch_heartbeat_file() -> None:
    if settings.ALIVE_FILE:
        Path(settings.ALIVE_FILE).touch()
