"""Stores the result of a graded match, so that equal content gets equal scores.

Every submission's match is played, even if equal content already has a result, which then replaces it. Skipping the
match would tell a student, by the speed of the grade, that someone else has submitted the same code.
"""

from dataclasses import replace

from django.db import transaction

from maklum_arena.assignments.services.scheduling import lock_assignment
from maklum_arena.jobs.services import finish_job
from maklum_arena.matches.services.lifecycle import store_result
from maklum_arena.models import Job, Match, Result, SideLog
from maklum_engine.games import Game, Notes
from maklum_engine.games import Match as PlayedMatch


@transaction.atomic
def store_graded_result(job: Job, match: Match, played: PlayedMatch, seconds: float) -> None:
    """Finish `job` and `match`, unless the lease was lost."""
    results = Result.objects.filter(match=match)
    assignment_id = results.values_list("submission__assignment", flat=True).first()
    if assignment_id is None or not lock_assignment(assignment_id) or not finish_job(job):
        return
    student_side, opponent_side = match.ordered_sides
    equal_results = Result.objects.filter(
        submission__assignment=assignment_id,
        submission__version__sha256=student_side.version.sha256,
        opponent=opponent_side.version_id,
        match__status=Match.Status.FINISHED,
    )
    if earlier := equal_results.select_related("match__record").first():
        earlier_played = _load_with_diagnoses(earlier.match)
        if _list_outcomes(earlier_played) != _list_outcomes(played):
            played = earlier_played
    # A log could show when it was written, and so that its game is another submission's.
    played = replace(played, games=tuple(replace(game, notes=(Notes(), Notes())) for game in played.games))
    store_result(match, played, seconds)
    results.update(score=played.score[0] / match.pairs)


def _list_outcomes(played: PlayedMatch) -> list[Game]:
    return [replace(game, times=((), ()), diagnosis=None, notes=(Notes(), Notes())) for game in played.games]


def _load_with_diagnoses(match: Match) -> PlayedMatch:
    games = list(match.record.load_games())
    for log in SideLog.objects.filter(side__match=match):
        for index, (_notes, diagnosis) in enumerate(log.load_game_notes()):
            if diagnosis:
                games[index] = replace(games[index], diagnosis=diagnosis)
    return PlayedMatch(match.terms, tuple(games))
