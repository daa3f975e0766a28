"""The ASGI entry point of a web process."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "maklum_platform.settings")
django.setup()

from maklum_platform.server.application import create_application  # noqa: E402
from maklum_platform.server.connections import enable_connection_pool  # noqa: E402

enable_connection_pool()
application = create_application()
