"""Creates unrated matches: challenges, and private tests against the playing version."""

from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.bots.services.management import require_playable
from maklum_arena.bots.services.ownership import require_bot_course_active
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_active_course
from maklum_arena.common.exceptions import QuotaExceededError, ServiceError
from maklum_arena.common.permissions import (
    can_manage_bot,
    is_bot_author,
    require_bot_editor,
    require_bot_manager,
    require_visible_bot,
)
from maklum_arena.common.quotas import lock_user_row, require_challenge_quota
from maklum_arena.matches.services.lifecycle import count_pair_results, create_match, enqueue_match, void_match
from maklum_arena.models import AuditEvent, Bot, Comparison, Course, Ladder, Match, User, Version
from maklum_engine.games import Match as PlayedMatch
from maklum_engine.rating.sprt import BATCH_PAIRS
from maklum_engine.terms import Starts, Terms

MAX_CHALLENGE_PAIRS = 50


def require_challengeable(user: User, opponent: Version) -> None:
    """Raises 404 if `user` may not see `opponent`."""
    require_visible_bot(user, opponent.bot)
    if opponent.held and not can_manage_bot(user, opponent.bot):
        raise ServiceError(_("%(version)s is held back by its owner.") % {"version": opponent})
    require_playable(opponent)
    require_bot_course_active(opponent.bot)


@transaction.atomic
def create_challenge(user: User, own_version: Version, opponent: Version, pairs: int, ladder: Ladder) -> Match:
    """`ladder` provides only the ruleset and clock. The match is not rated."""
    require_bot_manager(user, own_version.bot)
    require_challengeable(user, opponent)
    course = _get_shared_course(user, own_version, opponent)
    if not 1 <= pairs <= MAX_CHALLENGE_PAIRS:
        raise ServiceError(
            _("The number of pairs must be from 1 to %(max_pairs)d, but is %(pairs)d.")
            % {"max_pairs": MAX_CHALLENGE_PAIRS, "pairs": pairs}
        )
    require_playable(own_version)
    lock_user_row(user)
    require_challenge_quota(user)
    audience = _choose_audience(user, own_version, opponent, course)
    terms = Terms(ladder.ruleset, ladder.time_control, pairs)
    match = create_match(Match.Kind.CHALLENGE, own_version, opponent, terms, audience=audience, requester_id=user.pk)
    _audit_course_staff(AuditEvent.Action.CREATE, user, own_version.bot, match)
    return enqueue_match(match)


def _get_shared_course(user: User, *versions: Version) -> Course | None:
    """The course in which `versions` play. A course bot also plays house bots and the public bots of `user`."""
    course = next((version.bot.course for version in versions if version.bot.course_id), None)
    if course is None:
        return None
    require_active_course(course)
    for version in versions:
        bot = version.bot
        if not (bot.course_id == course.pk or version.is_house or (bot.course_id is None and bot.owner_id == user.pk)):
            message = _(
                "%(version)s is not in %(course)s. "
                "A course's bot plays only that course's bots, house bots and your own public bots."
            )
            raise ServiceError(message % {"version": version, "course": course})
    return course


def _choose_audience(user: User, own_version: Version, opponent: Version, course: Course | None) -> Match.Audience:
    """`create_match` narrows PUBLIC to the course."""
    versions = own_version, opponent
    # A public bot in a course's match would link its owner's username to a nickname.
    has_public_bot = course and any(not (version.bot.course_id or version.is_house) for version in versions)
    if not (has_public_bot or any(version.held for version in versions)):
        return Match.Audience.PUBLIC
    # In a course, REQUESTER means the authors of the first bot, who must not see a private test by staff.
    return Match.Audience.STAFF if course and not is_bot_author(user, own_version.bot) else Match.Audience.REQUESTER


def _audit_course_staff(action: AuditEvent.Action, user: User, bot: Bot, target: Match | Comparison) -> None:
    if bot.course_id and not is_bot_author(user, bot):
        record_audit_event(action, user, target, {"bot": (None, bot.pk)}, course=bot.course)


@transaction.atomic
def start_comparison(user: User, version: Version, ladder: Ladder) -> Comparison:
    require_bot_editor(user, version.bot)
    require_bot_course_active(version.bot)
    require_playable(version)
    baseline = version.bot.playing
    if baseline is None or baseline == version:
        raise ServiceError(
            _("A test needs another version of this bot to be playing. Hold the new one back as you upload it.")
        )
    lock_user_row(user)
    require_challenge_quota(user)
    bot = version.bot
    sibling_bots = Bot.objects.filter(team=bot.team_id) if bot.team_id else bot.owner.bots.filter(team=None)
    lock_bots([bot.pk])  # Teammates do not share a user row.
    if Comparison.objects.filter(version__bot__in=sibling_bots, running=True).exists():
        raise QuotaExceededError(_("You can run one private test at a time."))
    comparison = Comparison.objects.create(version=version, baseline=baseline, rules=ladder.rules, clock=ladder.clock)
    _audit_course_staff(AuditEvent.Action.CREATE, user, bot, comparison)
    _enqueue_batch(comparison)
    return comparison


@transaction.atomic
def stop_comparison(user: User, comparison: Comparison) -> None:
    require_bot_editor(user, comparison.version.bot)
    for match in comparison.matches.filter(job__isnull=False):
        void_match(match, "The test was stopped.")
    Comparison.objects.filter(pk=comparison.pk).update(running=False)
    if comparison.running:
        _audit_course_staff(AuditEvent.Action.CANCEL, user, comparison.version.bot, comparison)


def continue_comparison(comparison_id: int, played_match: PlayedMatch) -> None:
    """Call this in the transaction that stores a batch."""
    comparison = Comparison.objects.select_for_update(no_key=True).get(pk=comparison_id)
    wins, draws, losses = count_pair_results(played_match)
    comparison.wins += wins
    comparison.draws += draws
    comparison.losses += losses
    comparison.running &= comparison.sprt_result.verdict is None
    comparison.save()
    if comparison.running:
        _enqueue_batch(comparison)


def _enqueue_batch(comparison: Comparison) -> None:
    match = create_match(
        Match.Kind.COMPARISON,
        comparison.version,
        comparison.baseline,
        Terms(comparison.ruleset, comparison.time_control, BATCH_PAIRS, Starts.DRAWN),
        audience=Match.Audience.REQUESTER,
        requester_id=comparison.version.bot.owner_id,
        comparison=comparison,
    )
    enqueue_match(match)
