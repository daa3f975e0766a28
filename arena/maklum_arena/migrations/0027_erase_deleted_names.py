from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import CharField
from django.db.models.functions import Cast


def erase_deleted_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Accounts that were deleted earlier left their names in the admin's history and in void reasons."""
    alias = schema_editor.connection.alias
    history = apps.get_model("admin", "LogEntry").objects.using(alias).filter(content_type__app_label="arena")
    for model_name, owner_lookup in {"user": "", "bot": "owner__", "version": "bot__owner__"}.items():
        rows = (
            apps.get_model("arena", model_name)
            .objects.using(alias)
            .filter(**{f"{owner_lookup}deleted_at__isnull": False})
        )
        object_ids = rows.annotate(text_id=Cast("pk", CharField())).values("text_id")
        history.filter(content_type__model=model_name, object_id__in=object_ids).update(object_repr="deleted")

    match_history = history.filter(content_type__model="match", user__deleted_at__isnull=False)
    match_ids = [int(object_id) for object_id in match_history.values_list("object_id", flat=True) if object_id]
    matches = apps.get_model("arena", "Match").objects.using(alias)
    matches.filter(pk__in=match_ids, void_reason__startswith="Voided by ").update(
        void_reason="The reason was erased with a deleted account."
    )


class Migration(migrations.Migration):
    dependencies = [("arena", "0026_remove_table_extra"), ("admin", "0003_logentry_add_action_flag_choices")]
    operations = [migrations.RunPython(erase_deleted_names, migrations.RunPython.noop)]
