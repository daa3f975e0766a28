"""Finds or creates the bot that an upload goes to, and keeps the owner names of course bots current."""

from django.db import transaction
from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import freeze_entry_names
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.common.course_permissions import (
    get_memberships,
    is_course_staff,
    require_active_course,
    require_member,
)
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Bot, Course, Membership, Team, User

STAFF_ALIAS = "staff"
"""The owner name of a course bot of site staff who are not on the roster."""


def build_upload_target(user: User, name: str, course: Course | None) -> Bot:
    """The bot named `name` to which `user` uploads in `course`; unsaved if it is new. Call this in a transaction."""
    if course is None:
        bot = Bot(owner=user, name=name)
    else:
        user.clear_membership_cache()  # The roster may have changed while the upload was unpacked.
        require_member(user, course)
        require_active_course(Course.objects.get(pk=course.pk))
        membership = get_memberships(user).get(course.pk)
        bot = Bot(owner=user, name=name, course=course, owner_alias=membership.nickname if membership else STAFF_ALIAS)
        if membership and membership.team_id:
            # The lock stops two teammates from creating the same bot, or from exceeding a quota together.
            team = Team.objects.select_for_update(no_key=True).filter(pk=membership.team_id).first()
            if team is None:
                raise ServiceError(_("Your team changed during the upload. Upload the file again."))
            bot.team, bot.owner_alias = team, team.name
        else:
            bot.is_hidden = is_course_staff(user, course.pk)
    bots = Bot.objects.filter(team=bot.team_id) if bot.team_id else user.bots.filter(course=course, team=None)
    return bots.filter(name__iexact=name, deleted_at=None).first() or bot


@transaction.atomic
def update_owner_aliases(course: Course) -> None:
    """Copy the current team names and nicknames to the bots of `course`. Call this after changing any of them."""
    nicknames = Membership.objects.filter(course=course, user=OuterRef("owner")).values("nickname")
    bots = course.bots.annotate(new_alias=Coalesce("team__name", Subquery(nicknames), "owner_alias"))
    if outdated_bots := list(bots.exclude(owner_alias=F("new_alias"))):
        bot_ids = [bot.pk for bot in outdated_bots]
        lock_bots(bot_ids)
        freeze_entry_names(bot_ids)
        for bot in outdated_bots:
            bot.owner_alias = bot.new_alias
        Bot.objects.bulk_update(outdated_bots, ["owner_alias"], batch_size=200)


def require_bot_course_active(bot: Bot) -> None:
    if bot.course:
        require_active_course(bot.course)
