"""Sets `target` and `affected_user` on existing audit events."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fill_audit_targets(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    manager = apps.get_model("arena", "AuditEvent").objects.db_manager(schema_editor.connection.alias)
    events = list(manager.select_related("version__bot"))
    for event in events:
        event.target = f"version:{event.version_id}" if event.version else f"tournament:{event.tournament_id}"
        event.affected_user_id = event.version.bot.owner_id if event.version else None
    manager.bulk_update(events, ["target", "affected_user"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("arena", "0003_audit_log")]
    operations = [migrations.RunPython(fill_audit_targets, migrations.RunPython.noop)]
