"""Converts stored extra matches, disqualifications, reruns and Swiss round counts. No result or standing changes."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fill_corrections(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    tournaments, tables, extensions, entries, events, corrections = (
        apps.get_model("arena", name)._base_manager.using(schema_editor.connection.alias)
        for name in ("Tournament", "Table", "TableExtension", "Entry", "AuditEvent", "Correction")
    )
    for table_id, match_id in list(tables.exclude(extra=None).values_list("pk", "extra")):
        extensions.create(table_id=table_id, match_id=match_id)

    for entry in list(entries.exclude(out_in=None).order_by("out_in", "number")):
        corrections.create(
            tournament_id=entry.tournament_id,
            kind="disqualification",
            round=entry.out_in,
            entrant_number=entry.number,
            annuls_round=True,
        )
    for event in list(events.filter(action="replay").order_by("pk")):
        corrections.create(tournament_id=event.tournament_id, kind="rerun", round=event.round, table=event.table)

    # A started Swiss was paired for at most half its initial entrants, regardless of `swiss_rounds`.
    for tournament in list(tournaments.filter(format="swiss", rounds__gt=0, swiss_rounds__isnull=False)):
        max_round_count = (entries.filter(tournament=tournament, first_round=1).count() + 1) // 2
        tournaments.filter(pk=tournament.pk, swiss_rounds__gt=max_round_count).update(swiss_rounds=max_round_count)


class Migration(migrations.Migration):
    dependencies = [("arena", "0024_corrections")]

    operations = [migrations.RunPython(fill_corrections)]
