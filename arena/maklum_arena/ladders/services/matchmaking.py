"""Enqueues the ladder matches that reduce rating uncertainty the most."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, partial

from django.db import connection, transaction
from django.db.models import QuerySet

from maklum_arena.common.ladder_revisions import increment_revision
from maklum_arena.jobs.selectors import build_language_key, get_language_keys
from maklum_arena.ladders.selectors import get_house_version, get_playing_versions
from maklum_arena.matches.services.lifecycle import build_match, create_match, enqueue_match, enqueue_new_matches
from maklum_arena.models import Bot, Job, Ladder, Match, Pairing, Side, Version, Worker
from maklum_arena.models.constants import HOUSE
from maklum_engine.house.roster import ANCHOR
from maklum_engine.rating.elo import ANCHOR_ELO
from maklum_engine.rating.matchmaker import MATCH_PAIRS, MAX_PAIRS, Contender, choose_matches, is_provisional
from maklum_engine.terms import Starts, Terms

PLACEMENT_PAIRS = 2
_UNRATED_MARGIN = 1000
_PAIR_COUNTS_SQL = f"""
    SELECT second_id, wins + draws + losses FROM {Pairing._meta.db_table} WHERE first_id = %s AND ladder_id = %s
    UNION ALL
    SELECT first_id, wins + draws + losses FROM {Pairing._meta.db_table} WHERE second_id = %s AND ladder_id = %s
"""


def invalidate_ladders() -> None:
    """Schedule a refit and matchmaking on every ladder, after the playing or rated versions have changed."""
    _increment_revisions(Ladder.objects.all())


def invalidate_course_ladders(course_ids: Collection[int | None]) -> None:
    """Invalidate only the ladders of these courses. None stands for the site's own ladders."""
    _increment_revisions(Ladder.objects.filter_courses(course_ids))


def invalidate_bot_ladders(bots: Collection[Bot]) -> None:
    """Invalidate only the ladders on which `bots` can play. House bots play on all."""
    if any(bot.course_id is None and bot.owner.username == HOUSE for bot in bots):
        invalidate_ladders()
    else:
        invalidate_course_ladders({bot.course_id for bot in bots})


def _increment_revisions(ladders: QuerySet[Ladder]) -> None:
    for pk in ladders.order_by("pk").values_list("pk", flat=True):  # A fixed lock order prevents deadlocks.
        increment_revision(pk, is_urgent=True)


def enqueue_placement_matches(version: Version) -> None:
    """Enqueue a short first match against a fast house bot on each ladder, so that `version` is rated in seconds.

    Call this after `invalidate_bot_ladders` in one transaction: that locks the ladders, so none closes meanwhile.
    """
    anchor = get_house_version(ANCHOR)
    played_ladder_ids = Side.objects.filter(version=version, match__kind=Match.Kind.LADDER).values("match__ladder")
    for ladder in Ladder.objects.filter_open(version.bot.course_id).exclude(pk__in=played_ladder_ids):
        if get_playing_versions(ladder).filter(pk=version.pk).exists():
            terms = Terms(ladder.ruleset, ladder.time_control, PLACEMENT_PAIRS, Starts.MIXED)
            match = create_match(
                Match.Kind.LADDER, version, anchor, terms, ladder=ladder, requester_id=version.bot.owner_id
            )
            enqueue_match(match, Job.Priority.PLACEMENT)


def enqueue_ladder_matches(ladder: Ladder, slots: list[Worker], max_count: int) -> int:
    """Enqueue up to `max_count` matches that `slots` support, and return how many. Mark `ladder` idle if none."""
    # These are read before the pair counts, so that a match that finishes meanwhile is in at least one of the two.
    queued_pair_counts, matchups = _load_pending_matches(ladder)
    languages = {HOUSE, *(language for worker in slots for language in worker.languages)}
    load_pair_counts = cache(partial(_count_pairs_by_opponent, ladder))
    contenders = _load_contenders(ladder, languages, queued_pair_counts)
    pairings = choose_matches(contenders, load_pair_counts, max_count, random.Random())
    if not pairings:
        Ladder.objects.filter(pk=ladder.pk).update(idle_revision=ladder.fitted_revision)
        return 0
    slim_versions = Version.objects.select_related("bot").only("language", "bot__course")
    versions = slim_versions.in_bulk({version for pairing in pairings for version in pairing})
    language_keys, ruleset, clock = get_language_keys(slots), ladder.ruleset, ladder.time_control
    matches = []
    for pairing in pairings:
        first, second = (versions[pk] for pk in pairing)
        # One worker must support both languages.
        if build_language_key([first.language, second.language]) in language_keys:
            # The traditional start would repeat the same two games, so only the first match of two versions has it.
            has_met = frozenset(pairing) in matchups or load_pair_counts(first.pk).get(second.pk)
            matchups.add(frozenset(pairing))
            terms = Terms(ruleset, clock, MATCH_PAIRS, Starts.DRAWN if has_met else Starts.MIXED)
            matches.append(build_match(Match.Kind.LADDER, first, second, terms, ladder=ladder))
    with transaction.atomic():
        enqueue_new_matches(matches, Job.Priority.LADDER)
        # Every result of the ladder needs this lock, so it is acquired last.
        if not Ladder.objects.select_for_update(no_key=True).filter(pk=ladder.pk, is_open=True).exists():
            transaction.set_rollback(True)
            return 0
    return len(matches)


def _load_pending_matches(ladder: Ladder) -> tuple[Counter[int], set[frozenset[int]]]:
    """The queued or running pairs of each version, and the two versions of each such match."""
    jobs = Job.objects.filter(priority__in=[Job.Priority.LADDER, Job.Priority.PLACEMENT], match__ladder=ladder)
    pair_counts: Counter[int] = Counter()
    sides: defaultdict[int, list[int]] = defaultdict(list)
    for job_id, version_id, pairs in jobs.values_list("pk", "match__sides__version", "match__pairs"):
        pair_counts[version_id] += pairs
        sides[job_id].append(version_id)
    return pair_counts, set(map(frozenset, sides.values()))


def _load_contenders(ladder: Ladder, languages: set[str], queued_pair_counts: Counter[int]) -> list[Contender]:
    ranked_rows = ladder.ratings.filter(rank__isnull=False).values_list("version", "elo", "margin", "pairs")
    ratings = {version_id: (elo, margin, pairs) for version_id, elo, margin, pairs in ranked_rows}
    playing_versions = get_playing_versions(ladder).filter(language__in=languages)
    contenders = []
    for version_id, owner_id, team_id, language in playing_versions.values_list(
        "pk", "bot__owner", "bot__team", "language"
    ):
        elo, margin, pairs = ratings.get(version_id, (ANCHOR_ELO, _UNRATED_MARGIN, 0))
        if language == HOUSE and (ladder.course_id or not is_provisional(margin, pairs)):
            pairs = MAX_PAIRS  # It then needs no match of its own, and plays only as an opponent.
        # A team's id is negated, so that it differs from every user's id.
        owner_key = None if language == HOUSE else -team_id if team_id else owner_id
        contenders.append(Contender(version_id, owner_key, elo, margin, pairs, queued_pair_counts[version_id]))
    return contenders


def _count_pairs_by_opponent(ladder: Ladder, version_id: int) -> dict[int, int]:
    # This runs for nearly every match, and the ORM would take ten times the CPU time of the query.
    with connection.cursor() as cursor:
        cursor.execute(_PAIR_COUNTS_SQL, [version_id, ladder.pk] * 2)
        return dict(cursor.fetchall())
