"""Reconstructs selection events, trials, suspensions and recent uploads from existing bots and versions."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

from maklum_engine.rules import Ruleset

_DEFAULT_SWITCHES = 0b111
"""The ruleset `maklum`, on which every stored trial was played."""
_TRIAL_STATUSES = {"pending": "pending", "ready": "passed", "failed": "failed"}


def fill_selection_log(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    bots, versions, ladders, sides, events, trials, suspensions, uploads = (
        apps.get_model("arena", name).objects.db_manager(schema_editor.connection.alias)
        for name in ("Bot", "Version", "Ladder", "Side", "SelectionEvent", "Trial", "Suspension", "Upload")
    )
    now = timezone.now()
    open_ladders = list(ladders.filter(is_open=True))
    open_switches = {Ruleset.parse(ladder.rules).switches for ladder in open_ladders}
    versions_by_bot = defaultdict(list)
    for version in versions.defer("build_log").order_by("offered_at", "pk"):
        versions_by_bot[version.bot_id].append(version)

    new_events, new_trials, new_uploads = [], [], []
    for bot in bots.select_related("owner"):
        if bot.benched_at and not bot.owner.banned_at:
            # The suspended version stays selected, and is suspended from each ladder.
            ladder_sides = sides.filter(bot=bot.pk, match__kind="ladder", forfeits__gt=0)
            bot.playing_id = ladder_sides.order_by("-match").values_list("version", flat=True).first()
            bots.filter(pk=bot.pk).update(playing=bot.playing_id)
            for ladder in open_ladders if bot.playing_id else ():
                suspensions.create(version_id=bot.playing_id, ladder_id=ladder.pk)
        for action, version_id, timestamp in _reconstruct_requests(bot, versions_by_bot[bot.pk], now):
            new_events.append(events.model(bot_id=bot.pk, action=action, version_id=version_id, at=timestamp))
        for version in versions_by_bot[bot.pk]:
            if version.language == "house":
                continue
            new_trials += [trials.model(**fields) for fields in _reconstruct_trials(bot, version, open_switches)]
            if version.created_at > now - timedelta(hours=1):
                fields = {"user_id": bot.owner_id, "bot_id": bot.pk, "received_at": version.created_at}
                new_uploads.append(uploads.model(**fields, is_finished=True))
    for manager, rows in ((events, new_events), (trials, new_trials), (uploads, new_uploads)):
        manager.bulk_create(rows, batch_size=500)


def _reconstruct_requests(bot: Any, versions: list[Any], now: datetime) -> Iterator[tuple[str, int | None, datetime]]:
    """The uploads at their times, then the choice or retirement that explains `bot.playing`, whose time is lost."""
    versions = [version for version in versions if version.language != "house" or version.status == "ready"]
    for version in versions:
        yield "hold" if version.held else "play", version.pk, version.offered_at
    requested_versions = [version for version in versions if not version.held]
    ready_ids = [version.pk for version in requested_versions if version.status == "ready"]
    if bot.owner.banned_at or bot.deleted_at or bot.playing_id == (ready_ids[-1] if ready_ids else None):
        return
    yield "play" if bot.playing_id else "retire", bot.playing_id, now
    # A pending upload still replaces the playing version if it is newer.
    playing_index = next(
        (index for index, version in enumerate(requested_versions) if version.pk == bot.playing_id), -1
    )
    for version in requested_versions[playing_index + 1 :]:
        if version.status == "pending":
            yield "play", version.pk, now


def _reconstruct_trials(bot: Any, version: Any, open_switches: set[int]) -> Iterator[dict[str, Any]]:
    fields = {
        "version_id": version.pk,
        "status": _TRIAL_STATUSES[version.status],
        "requested_at": min(version.created_at, version.offered_at),
    }
    if version.status == "pending":
        yield from (fields | {"switches": switches} for switches in sorted(open_switches) or [_DEFAULT_SWITCHES])
        return
    yield fields | {"switches": _DEFAULT_SWITCHES, "failure": version.failure, "match_id": version.trial_id}
    if version.pk == bot.playing_id:
        yield from (fields | {"switches": switches} for switches in sorted(open_switches - {_DEFAULT_SWITCHES}))


class Migration(migrations.Migration):
    dependencies = [("arena", "0009_selection_log")]
    operations = [migrations.RunPython(fill_selection_log, migrations.RunPython.noop)]
