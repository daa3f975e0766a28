from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

_RUN_PRIORITY = 3


def shift_job_priorities(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Free the value of the priority for editor runs."""
    jobs = apps.get_model("arena", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(priority__gte=_RUN_PRIORITY).update(priority=F("priority") + 1)


def restore_job_priorities(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    jobs = apps.get_model("arena", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(priority__gt=_RUN_PRIORITY).update(priority=F("priority") - 1)


class Migration(migrations.Migration):
    dependencies = [("arena", "0035_courses_and_editor")]
    operations = [migrations.RunPython(shift_job_priorities, restore_job_priorities)]
