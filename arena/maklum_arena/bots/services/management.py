"""Selects a bot's playing version, and retires, suspends, renames or deletes the bot."""

from collections.abc import Collection
from typing import cast

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import freeze_entry_names, replace_frozen_bot_name
from maklum_arena.bots.services.entry_retention import release_entries
from maklum_arena.bots.services.erasure import erase_sources, get_course_retained_versions
from maklum_arena.bots.services.ownership import require_bot_course_active
from maklum_arena.bots.services.selection import record_selection, refresh_playing_version
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.permissions import (
    RequestUser,
    can_moderate_bot,
    is_bot_author,
    require_bot_editor,
    require_bot_moderator,
)
from maklum_arena.common.validators import clean_bot_name, reject_house_bot_name
from maklum_arena.ladders.services.matchmaking import invalidate_bot_ladders, invalidate_ladders
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import (
    AuditEvent,
    Bot,
    Job,
    Match,
    Side,
    SideLog,
    Suspension,
    Tournament,
    Trial,
    User,
    Version,
)
from maklum_arena.models.constants import DELETED_PREFIX, HOUSE, SelectionAction, TrialStatus

MAX_CONSECUTIVE_FORFEITS = 32


def require_playable(version: Version) -> None:
    if version.bot.deleted_at or version.bot.owner.banned_at:
        raise ServiceError(_("%(version)s can no longer play.") % {"version": version})
    if version.status != Version.Status.READY:
        raise ServiceError(_("%(version)s has not passed its trial game.") % {"version": version})


@transaction.atomic
def choose_version(user: RequestUser, version: Version) -> None:
    """Request that `version` play. A choice by staff also reverses a staff removal.

    A hidden bot becomes visible to its course.
    """
    require_bot_editor(user, version.bot)
    require_bot_course_active(version.bot)
    bot = _lock_bot(version.bot)
    require_playable(Version.objects.select_related("bot__owner").get(pk=version.pk))
    actor = cast(User, user)
    if bot.removed_at:
        if not can_moderate_bot(user, bot):
            raise ServiceError(_("Staff took %(name)s off the ladders. Only staff can put it back.") % {"name": bot})
        record_selection(bot.pk, SelectionAction.RESTORE, actor=actor)
    if bot.is_hidden:
        Bot.objects.filter(pk=bot.pk).update(is_hidden=False)
    record_selection(bot.pk, SelectionAction.PLAY, version, actor=actor)
    if bot.removed_at or bot.is_hidden or not is_bot_author(user, bot):
        _record_staff_action(AuditEvent.Action.CHOOSE, actor, bot)


def activate_version(version: Version) -> None:
    """Request that a house bot play."""
    record_selection(version.bot_id, SelectionAction.PLAY, version)


def retire_bot(user: RequestUser, bot: Bot) -> None:
    """The owner's retirement lasts until the next upload or choice. For another user's bot it is a staff removal."""
    require_bot_editor(user, bot)
    require_bot_course_active(bot)
    if is_bot_author(user, bot):
        record_selection(bot.pk, SelectionAction.RETIRE, actor=cast(User, user))
    else:
        remove_from_ladders(cast(User, user), bot)


@transaction.atomic
def remove_from_ladders(staff: User, bot: Bot) -> None:
    require_bot_moderator(staff, bot)
    require_bot_course_active(bot)
    bot = _lock_bot(bot)
    if not bot.removed_at:
        record_selection(bot.pk, SelectionAction.REMOVE, actor=staff)
        _record_staff_action(AuditEvent.Action.RETIRE, staff, bot)


@transaction.atomic
def restore_to_ladders(staff: User, bot: Bot) -> None:
    """Reverse a staff removal. The owner's latest request then decides which version plays."""
    require_bot_moderator(staff, bot)
    require_bot_course_active(bot)
    bot = _lock_bot(bot)
    if not bot.removed_at:
        raise ServiceError(_("%(name)s was not taken off the ladders by staff.") % {"name": bot})
    record_selection(bot.pk, SelectionAction.RESTORE, actor=staff)
    _record_staff_action(AuditEvent.Action.REINSTATE, staff, bot)


def check_forfeit_limit(version: Version, ladder_id: int) -> None:
    """Suspend `version` from the ladder if it forfeited its last `MAX_CONSECUTIVE_FORFEITS` games there."""
    sides = Side.objects.filter(version=version, match__ladder=ladder_id, match__status=Match.Status.FINISHED)
    forfeit_count = 0
    for forfeits, pairs in sides.order_by("-match").values_list("forfeits", "match__pairs")[:MAX_CONSECUTIVE_FORFEITS]:
        if forfeits < 2 * pairs:
            break
        forfeit_count += forfeits
    if forfeit_count >= MAX_CONSECUTIVE_FORFEITS:
        with transaction.atomic():
            Suspension.objects.get_or_create(version=version, ladder_id=ladder_id)
            invalidate_bot_ladders([version.bot])


def rename_bot(user: RequestUser, bot: Bot, name: str) -> None:
    _require_changeable(user, bot)
    name = clean_bot_name(name)
    if name.casefold() != bot.name.casefold():
        reject_house_bot_name(name)
    try:
        with transaction.atomic():
            freeze_entry_names([bot.pk])
            Bot.objects.filter(pk=bot.pk).update(name=name)
            if not is_bot_author(user, bot):
                changes = {"name": (bot.name, name)}
                record_audit_event(AuditEvent.Action.EDIT, cast(User, user), bot, changes, course=bot.course)
                replace_frozen_bot_name(cast(User, user), bot, name)
    except IntegrityError:
        raise ServiceError(_("There is already a bot called %(name)s.") % {"name": name}) from None
    bot.name = name


@transaction.atomic
def delete_bot(user: RequestUser, bot: Bot) -> None:
    _require_changeable(user, bot)
    erase_bot(cast(User, user), bot)
    if not is_bot_author(user, bot):
        changes = {"deleted": (False, True)}
        record_audit_event(AuditEvent.Action.DELETE, cast(User, user), bot, changes, course=bot.course)


def erase_account_bots(user: User) -> None:
    """For the deletion of an account. A bot that `user` created for a team remains the team's."""
    for bot in user.bots.filter(deleted_at=None, team=None):
        erase_bot(user, bot)


@transaction.atomic
def erase_bot(actor: User, bot: Bot) -> None:
    """Erase the name, code and logs of `bot`, except the code that tournaments and courses retain.

    Its games are not deleted. The caller checks permissions.
    """
    # Checks the tournament's status: checking the bot's matches would leak its elimination from a hidden tournament.
    is_in_progress = Q(status__in=[Tournament.Status.RUNNING, Tournament.Status.PAUSED])
    has_hidden_results = Q(status=Tournament.Status.FINISHED, hidden=True)
    tournaments = Tournament.objects.filter(is_in_progress | has_hidden_results)
    if tournaments.filter(entries__version__bot=bot, entries__removed_at=None).exists():
        raise ServiceError(_("%(name)s is in a tournament that has not ended.") % {"name": bot})
    trial_jobs = Job.objects.filter(version__in=bot.versions.all())
    list(trial_jobs.select_for_update())
    _lock_match_jobs([bot])
    erased_versions = bot.versions.exclude(pk__in=release_entries(actor, bot)).exclude(
        pk__in=get_course_retained_versions()
    )
    trial_jobs.filter(version__in=erased_versions).delete()
    Trial.objects.filter(version__in=erased_versions, status=TrialStatus.PENDING).update(status=TrialStatus.FAILED)
    erased_versions.filter(status=Version.Status.PENDING).update(status=Version.Status.FAILED)
    Trial.objects.filter(version__in=erased_versions).update(failure=None)
    erase_sources(erased_versions)
    Bot.objects.filter(pk=bot.pk).update(name=f"{DELETED_PREFIX}{bot.pk}", deleted_at=timezone.now())
    deactivate_bots([bot], "A bot was deleted.")
    SideLog.objects.filter(side__bot=bot).delete()
    AuditEvent.objects.filter(target=f"bot:{bot.pk}", action=AuditEvent.Action.EDIT).update(changes={})


def deactivate_bots(bots: Collection[Bot], reason: str) -> None:
    """Take deleted or banned bots off the ladders, and void their unfinished ladder matches and challenges."""
    match_ids = _lock_match_jobs(bots)
    lock_bots([bot.pk for bot in bots])
    invalidate_bot_ladders(bots)  # First, so that the ladders of different courses are locked in order.
    for bot in bots:
        refresh_playing_version(bot.pk)
    for match in Match.objects.filter(pk__in=match_ids):
        void_match(match, reason)


@transaction.atomic
def restore_playing_versions(owner: User) -> None:
    """Apply the selection log to the bots of `owner` again. Call this after a ban is lifted."""
    bot_ids = list(owner.bots.values_list("pk", flat=True))
    lock_bots(bot_ids)
    invalidate_ladders()  # First, so that the ladders of different courses are locked in order.
    for bot_id in bot_ids:
        refresh_playing_version(bot_id)


def _require_changeable(user: RequestUser, bot: Bot) -> None:
    require_bot_editor(user, bot)
    require_bot_course_active(bot)
    if bot.owner.username == HOUSE or bot.deleted_at:
        raise ServiceError(_("%(name)s is a house bot or was deleted, so it cannot be changed.") % {"name": bot})


def _lock_match_jobs(bots: Collection[Bot]) -> list[int]:
    """Return the ids of the locked jobs' matches. The lock order is the same as in workers: jobs, bots, ladders."""
    matches = Match.objects.filter(job__isnull=False, sides__bot__in=bots, submission=None)
    matches = matches.exclude(kind=Match.Kind.TOURNAMENT)
    return list(Job.objects.filter(match__in=matches).select_for_update().values_list("match", flat=True))


def _lock_bot(bot: Bot) -> Bot:
    """Lock the row of `bot` and return it, reloaded."""
    return Bot.objects.select_for_update(no_key=True).get(pk=bot.pk)


def _record_staff_action(action: AuditEvent.Action, staff: User, old_bot: Bot) -> None:
    new_bot = Bot.objects.get(pk=old_bot.pk)
    changes = {
        "playing": (old_bot.playing_id, new_bot.playing_id),
        "removed": (old_bot.removed_at is not None, new_bot.removed_at is not None),
        "hidden": (old_bot.is_hidden, new_bot.is_hidden),
    }
    record_audit_event(action, staff, new_bot, changes, course=new_bot.course)
