"""The migration that anonymizes void reasons."""

from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from maklum_arena import migrations
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import Match
from tests.arena.factories import store_house_match


def test_migration_removes_staff_names_from_void_reasons(site):
    for reason in ("Voided by ครู.one.", "The test was stopped."):
        void_match(store_house_match(), reason)
    (name,) = (module.name for module in iter_modules(migrations.__path__) if module.name.endswith("void_reasons"))

    import_module(f"{migrations.__name__}.{name}").anonymize_void_reasons(apps, SimpleNamespace(connection=connection))

    reasons = Match.objects.filter(status="void").order_by("pk").values_list("void_reason", flat=True)
    assert list(reasons) == ["Voided by staff.", "The test was stopped."]
