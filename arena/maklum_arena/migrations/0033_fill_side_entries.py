from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q


def link_sides_to_entries(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    entries, sides, tables, extensions = (
        apps.get_model("arena", name)._base_manager.using(schema_editor.connection.alias)
        for name in ("Entry", "Side", "Table", "TableExtension")
    )
    for entry in entries.exclude(number=None):
        entry_tables = tables.filter(Q(first=entry.number) | Q(second=entry.number), tournament=entry.tournament_id)
        match_ids = [
            *entry_tables.exclude(match=None).values_list("match", flat=True),
            *extensions.filter(table__in=entry_tables).values_list("match", flat=True),
        ]
        sides.filter(match__in=match_ids, version=entry.version_id).update(entry=entry)


class Migration(migrations.Migration):
    dependencies = [("arena", "0032_side_entry")]
    operations = [migrations.RunPython(link_sides_to_entries, migrations.RunPython.noop)]
