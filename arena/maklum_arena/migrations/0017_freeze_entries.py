"""Freezes the entries of closed and started tournaments with their current names, and updates those of open ones."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone


def freeze_entries(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    entries = apps.get_model("arena", "Entry").objects.using(alias)
    versions = apps.get_model("arena", "Version").objects.using(alias).filter(pk=OuterRef("version"))

    entries.filter(Q(tournament__status="closed") | Q(number__isnull=False)).update(
        frozen_at=timezone.now(),
        sha256=Subquery(versions.values("sha256")),
        bot_name=Subquery(versions.values("bot__name")),
        owner_name=Subquery(versions.values("bot__owner__username")),
    )
    entries.filter(tournament__status="closed").exclude(version__status="ready").update(is_eligible=False)

    open_entries = entries.filter(tournament__status="open")
    open_entries.filter(version__bot__deleted_at__isnull=False).delete()
    # An entry did not follow the choice of an older version. It does now, so its receipt must show that version.
    following_entries = open_entries.filter(follows_uploads=True, version__bot__playing__isnull=False)
    entries_before_deadline = following_entries.exclude(tournament__deadline__lt=timezone.now())
    for entry_id, tournament_id, version_id in entries_before_deadline.values_list(
        "pk", "tournament", "version__bot__playing"
    ):
        if not entries.filter(tournament=tournament_id, version=version_id).exists():
            entries.filter(pk=entry_id).update(version=version_id)


class Migration(migrations.Migration):
    dependencies = [("arena", "0016_frozen_entries")]

    operations = [migrations.RunPython(freeze_entries, migrations.RunPython.noop)]
