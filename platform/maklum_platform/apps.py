"""The Django app that configures Celery in every process, regardless of the entry point."""

from importlib import import_module

from django.apps import AppConfig

from maklum_sandbox.languages import LANGUAGES


class PlatformConfig(AppConfig):
    name = "maklum_platform"

    def ready(self) -> None:
        LANGUAGES.index_by_suffix()  # An invalid language file stops the start, instead of each upload.
        import_module("maklum_platform.server.celery_app")
