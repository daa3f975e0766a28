"""Records what each author has read of a bot's activity."""

from datetime import timedelta

from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.bots.activity import Activity, ActivityCursor, build_cursor, load_activity
from maklum_arena.common.disk_space import is_disk_full_error
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.permissions import is_bot_author
from maklum_arena.models import Bot, BotVisit, User

VISIT_TIMEOUT = timedelta(minutes=30)
"""A visit ends this long after its last page load, so reloading or opening a game does not clear the activity."""


def get_activity(user: User, bot: Bot) -> Activity:
    """The activity that the bot's page would list now. This is no visit, so a script does not clear it."""
    _require_author(user, bot)
    visit = BotVisit.objects.filter(user=user, bot=bot).first() or BotVisit()
    return load_activity(user, bot, _get_read_cursor(visit), build_cursor(user, bot, timezone.now()))


def record_visit(user: User, bot: Bot) -> Activity:
    """Return the activity for a load of the bot's page. It counts as read when the visit ends."""
    activity = get_activity(user, bot)
    try:
        with transaction.atomic():
            visit = _lock_visit(user, bot)
            visit.read_cursor = _get_read_cursor(visit).model_dump(mode="json")
            visit.shown_cursor, visit.shown_at = activity.cursor.model_dump(mode="json"), activity.cursor.at
            visit.save()
    except DatabaseError as error:
        if not is_disk_full_error(error):  # Pages stay readable on a full disk, and the activity stays unread.
            raise
    return activity


@transaction.atomic
def mark_activity_read(user: User, bot: Bot, signed_cursor: str) -> None:
    """Mark the activity up to `signed_cursor` as read, or all of it if that is empty."""
    _require_author(user, bot)
    try:
        cursor = (
            ActivityCursor.model_validate(_create_signer(user, bot).unsign_object(signed_cursor))
            if signed_cursor
            else build_cursor(user, bot, timezone.now())
        )
    except signing.BadSignature:
        raise ServiceError(_("The cursor was not issued to you for this bot. Load its activity again.")) from None
    visit = _lock_visit(user, bot)
    if cursor.is_later_than(_get_read_cursor(visit)):
        visit.read_cursor = cursor.model_dump(mode="json")
        visit.save()


def sign_cursor(user: User, bot: Bot, cursor: ActivityCursor) -> str:
    return _create_signer(user, bot).sign_object(cursor.model_dump(mode="json"), compress=True)


def _create_signer(user: User, bot: Bot) -> signing.Signer:
    return signing.Signer(salt=f"bot-activity:{user.pk}:{bot.pk}")


def _require_author(user: User, bot: Bot) -> None:
    if not is_bot_author(user, bot):
        raise PermissionDenied(_("Only this bot's authors may do that."))


def _lock_visit(user: User, bot: Bot) -> BotVisit:
    return BotVisit.objects.select_for_update().get_or_create(user=user, bot=bot)[0]


def _get_read_cursor(visit: BotVisit) -> ActivityCursor:
    read_cursor, shown_cursor = map(ActivityCursor.model_validate, (visit.read_cursor, visit.shown_cursor))
    has_ended = visit.shown_at is not None and timezone.now() - visit.shown_at > VISIT_TIMEOUT
    return shown_cursor if has_ended and shown_cursor.is_later_than(read_cursor) else read_cursor
