"""The configuration of the site's only Django app."""

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.translation import gettext_lazy as _

from maklum_arena.events.notifications import install_write_observer


class ArenaConfig(AppConfig):
    name = "maklum_arena"
    label = "arena"
    verbose_name = _("Arena")

    def ready(self) -> None:
        connection_created.connect(install_write_observer)
