"""Reserves the username of each existing account, and drops the cache table."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from maklum_arena.common.validators import get_name_keys


def reserve_usernames(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    reservation_model = apps.get_model("arena", "UsernameReservation")
    users = apps.get_model("arena", "User").objects.using(alias).filter(deleted_at=None).order_by("pk")
    reservations, seen_keys = [], set()
    for user_id, username in users.values_list("pk", "username"):
        for key in get_name_keys(username):
            reservations.append(reservation_model(user_id=user_id, key=key, is_duplicate=key in seen_keys))
            seen_keys.add(key)
    reservation_model.objects.using(alias).bulk_create(reservations, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("arena", "0020_accounts")]
    operations = [
        # Its only content was rate limit state, which RateCounter replaces.
        migrations.RunSQL("DROP TABLE IF EXISTS arena_cache", migrations.RunSQL.noop),
        migrations.RunPython(reserve_usernames, migrations.RunPython.noop),
    ]
