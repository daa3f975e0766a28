"""Schedules a refit of each open ladder, and cancels the unfinished matches of each closed one."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F


def schedule_refits_and_cancel_matches(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    ladders, matches, jobs = (
        apps.get_model("arena", name).objects.db_manager(schema_editor.connection.alias)
        for name in ("Ladder", "Match", "Job")
    )
    ladders.filter(is_open=True).update(changes=F("changes") + 1)
    jobs.filter(match__ladder__is_open=False).delete()
    matches.filter(ladder__is_open=False, status__in=["queued", "running"]).update(
        status="void", void_reason="The ladder was closed."
    )


class Migration(migrations.Migration):
    dependencies = [("arena", "0014_ladder_help_text")]

    operations = [migrations.RunPython(schedule_refits_and_cancel_matches, migrations.RunPython.noop)]
