from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def anonymize_void_reasons(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Deleting an account cannot erase its name from this text. The admin's history still links the account."""
    matches = apps.get_model("arena", "Match").objects.db_manager(schema_editor.connection.alias)
    matches.filter(status="void", void_reason__regex=r"^Voided by \S+\.$").update(void_reason="Voided by staff.")


class Migration(migrations.Migration):
    dependencies = [("arena", "0021_reserve_usernames")]
    operations = [migrations.RunPython(anonymize_void_reasons, migrations.RunPython.noop)]
