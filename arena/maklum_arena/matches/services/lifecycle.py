"""Creates, enqueues, finishes and voids matches, and updates the ladder's pair counts accordingly."""

from collections import Counter
from collections.abc import Callable, Sequence

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from maklum_arena.common.ladder_revisions import increment_revision
from maklum_arena.jobs.services import enqueue_job, enqueue_jobs
from maklum_arena.models import (
    Bot,
    Comparison,
    Entry,
    Job,
    Ladder,
    Match,
    MatchRecord,
    Pairing,
    Side,
    SideLog,
    Submission,
    Version,
)
from maklum_engine.games import Match as PlayedMatch
from maklum_engine.terms import Terms

_PRIORITIES = {
    Match.Kind.TOURNAMENT: Job.Priority.TOURNAMENT,
    Match.Kind.CHALLENGE: Job.Priority.CHALLENGE,
    Match.Kind.COMPARISON: Job.Priority.CHALLENGE,
    Match.Kind.LADDER: Job.Priority.LADDER,
}
_COURSE_AUDIENCES = {Match.Kind.GRADED: Match.Audience.STAFF, Match.Kind.PRACTICE: Match.Audience.SUBMITTERS}


def build_match(
    kind: Match.Kind,
    first: Version,
    second: Version,
    terms: Terms,
    *,
    audience: Match.Audience = Match.Audience.PUBLIC,
    requester_id: int | None = None,
    ladder: Ladder | None = None,
    comparison: Comparison | None = None,
    entries: tuple[Entry | None, Entry | None] = (None, None),
    submission: Submission | None = None,
) -> Match:
    """An unsaved match with its sides, for `save_matches`.

    Load the versions with `bot`, the entries with `tournament`, and `submission` with `assignment`.
    If any of them or `ladder` belongs to a course, so does the match, and the audience PUBLIC is narrowed: to STAFF
    for a graded match, to SUBMITTERS for a practice match, and to COURSE for any other.
    """
    course_ids = [
        submission.assignment.course_id if submission else None,
        *(entry.tournament.course_id for entry in entries if entry),
        ladder.course_id if ladder else None,
        first.bot.course_id,
        second.bot.course_id,
    ]
    course_id = next(filter(None, course_ids), None)
    if course_id and audience == Match.Audience.PUBLIC:
        audience = _COURSE_AUDIENCES.get(kind, Match.Audience.COURSE)
    match = Match(
        kind=kind,
        course_id=course_id,
        submission=submission,
        audience=audience,
        requester_id=requester_id,
        ladder=ladder,
        comparison=comparison,
        rules=str(terms.rules),
        clock=str(terms.clock),
        pairs=terms.pairs,
        starts=terms.starts,
        scoring=terms.scoring,
        seed=terms.seed,
    )
    first_side, second_side = (
        Side(
            match=match,
            position=position,
            version=version,
            bot_id=version.bot_id,
            opponent_id=opponent.bot_id,
            course_id=course_id,
            entry=entries[position],
        )
        for position, (version, opponent) in enumerate([(first, second), (second, first)])
    )
    match.ordered_sides = first_side, second_side
    return match


def save_matches(matches: Sequence[Match]) -> None:
    Match.objects.bulk_create(matches)
    Side.objects.bulk_create(side for match in matches for side in match.ordered_sides)


def _save_result_of[**P](build: Callable[P, Match]) -> Callable[P, Match]:
    def create(*args: P.args, **kwargs: P.kwargs) -> Match:
        match = build(*args, **kwargs)
        save_matches([match])
        return match

    return create


create_match = _save_result_of(build_match)
"""Build and save one match. It takes the arguments of `build_match`."""


def enqueue_new_matches(matches: Sequence[Match], priority: Job.Priority) -> None:
    """Save and enqueue unsaved `matches` that have no requester, with a constant number of queries."""
    save_matches(matches)
    enqueue_jobs([(match, [side.version.language for side in match.ordered_sides]) for match in matches], priority)


def enqueue_match(match: Match, priority: Job.Priority | None = None) -> Match:
    """Call in the transaction that created `match`. Jobs of equal priority are served round-robin by requester."""
    priority = _PRIORITIES[Match.Kind(match.kind)] if priority is None else priority
    enqueue_job(match, priority, match.requester_id, [side.version.language for side in match.ordered_sides])
    return match


def count_pair_results(played: PlayedMatch) -> tuple[int, int, int]:
    """The numbers of pairs that the first bot won, drew and lost."""
    points = Counter(played.get_pair_points())
    return points[1], points[0.5], points[0]


def store_result(match: Match, played: PlayedMatch, seconds: float) -> None:
    """Finish `match` with the result `played`, which took `seconds`. Call once per match, in a transaction."""
    match.status, match.finished_at, match.duration_seconds = Match.Status.FINISHED, timezone.now(), seconds
    match.save(update_fields=["status", "finished_at", "duration_seconds"])
    MatchRecord.from_played_match(match, played).save(force_insert=True)

    forfeited_games = [game for game in played.games if game.offender is not None]
    scores, seeds = played.score, played.seeds
    for side in match.ordered_sides:
        own_forfeits = [game for game in forfeited_games if game.offender == game.get_seat(side.position)]
        score, opponent_score = scores[side.position], scores[1 - side.position]
        side.score, side.seeds, side.forfeits = score, seeds[side.position], len(own_forfeits)
        side.result = (
            Side.Result.WIN
            if score > opponent_score
            else Side.Result.LOSS
            if score < opponent_score
            else Side.Result.DRAW
        )
        side.ending = (own_forfeits or forfeited_games)[0].ending if forfeited_games else Side.Ending.FINISHED
        side.save(update_fields=["score", "seeds", "forfeits", "result", "ending"])
        # Queried again, since the bot may have been deleted during the match.
        if (log := SideLog.from_played_match(side, played)) and Bot.objects.filter(
            pk=side.bot_id, deleted_at=None
        ).exists():
            log.save(force_insert=True)
    if match.ladder_id:
        # Only a placement match has a requester, who waits for the first rating.
        _add_pair_counts(match, *count_pair_results(played), is_urgent=match.requester_id is not None)


@transaction.atomic
def void_match(match: Match, reason: str) -> None:
    """Cancel `match`, or void its result. Deleting the job revokes the lease of a worker that is playing it."""
    Job.objects.filter(match=match).delete()
    match = Match.objects.select_for_update().get(pk=match.pk)
    if match.status == Match.Status.VOID:
        return
    if match.ladder_id:
        is_finished = match.status == Match.Status.FINISHED
        wins, draws, losses = count_pair_results(match.record.load_played_match()) if is_finished else (0, 0, 0)
        _add_pair_counts(match, -wins, -draws, -losses, is_urgent=True)
    match.status, match.void_reason = Match.Status.VOID, reason
    match.save(update_fields=["status", "void_reason"])
    match.sides.update(score=None, seeds=None, result="", ending="", forfeits=0)
    Comparison.objects.filter(pk=match.comparison_id or 0).update(running=False)


def _add_pair_counts(match: Match, wins: int, draws: int, losses: int, *, is_urgent: bool) -> None:
    # This update also locks the ladder's row, so two results cannot both create the pairing.
    increment_revision(match.ladder_id or 0, is_urgent=is_urgent)
    first, second = (side.version_id for side in match.ordered_sides)
    if first > second:
        first, second, wins, losses = second, first, losses, wins
    lookup = {"ladder_id": match.ladder_id, "first_id": first, "second_id": second}
    updated_count = Pairing.objects.filter(**lookup).update(
        wins=F("wins") + wins, draws=F("draws") + draws, losses=F("losses") + losses
    )
    if not updated_count and wins + draws + losses:
        Pairing.objects.create(**lookup, wins=wins, draws=draws, losses=losses)
