"""Computes one student's grade from plain data. It makes no query."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from maklum_arena.common.submission_windows import add_calendar_days
from maklum_arena.models import Assignment, Check, GradeOverride, Submission

_SCORE_TOLERANCE = 1e-9


class GradeStatus(StrEnum):
    MISSING = "missing"
    PENDING = "pending"
    GRADED = "graded"


class MatchResult(NamedTuple):
    match_id: int | None = None
    practice_match_id: int | None = None
    score: float | None = None
    """None until the match is finished."""


class CheckResult(NamedTuple):
    check: Check
    score: float | None
    """The share of the pair points. None while pending or missing, and 0 after a failed build or trial."""
    passed: bool | None
    match_id: int | None
    practice_match_id: int | None


@dataclass(frozen=True)
class Evaluation:
    """A submission's outcome on each check, before any penalty."""

    submission: Submission
    checks: tuple[CheckResult, ...]

    @property
    def points(self) -> float | None:
        """None while pending."""
        if any(result.passed is None for result in self.checks):
            return None
        return round(sum(result.check.points for result in self.checks if result.passed), 2)


@dataclass(frozen=True, kw_only=True)
class Grade:
    status: GradeStatus
    """An overridden grade is GRADED, with or without a submission."""
    deadline: datetime
    """The student's own, with any extension."""
    submission: Submission | None
    """The one that counts. While the grade is pending, the latest that may count."""
    is_too_late: bool
    """The student has submitted, but only after the accepted late days."""
    checks: tuple[CheckResult, ...]
    check_points: float
    late_days: int
    free_late_days: int
    """The part of `late_days` that the course's free late days cover."""
    penalty: float
    """The points deducted from `check_points`."""
    tournament_rank: int | None
    tournament_points: float
    override: GradeOverride | None
    computed_points: float | None
    """The total without the override. None while pending."""

    @property
    def points(self) -> float | None:
        return self.override.points if self.override else self.computed_points

    @property
    def scores(self) -> list[float | None]:
        return [result.score for result in self.checks]


def count_late_days(submitted_at: datetime, deadline: datetime, zone: ZoneInfo) -> int:
    """The fewest calendar days by which `deadline` must move for a submission at `submitted_at` to be on time."""
    if submitted_at.timestamp() <= deadline.timestamp():
        return 0
    # Datetimes of one zone compare by local time, which is ambiguous when daylight saving ends.
    day_count = max(1, (submitted_at - deadline).days - 1)
    while submitted_at.timestamp() > add_calendar_days(deadline, day_count, zone).timestamp():
        day_count += 1
    return day_count


def select_candidates(
    submissions: Iterable[Submission], deadline: datetime, max_late_days: int, zone: ZoneInfo
) -> dict[int, Submission]:
    """The submissions that may count, by late days in ascending order: the last on time and the last of each day."""
    ordered = sorted(submissions, key=lambda submission: (submission.submitted_at, submission.pk))
    latest = {count_late_days(submission.submitted_at, deadline, zone): submission for submission in ordered}
    return {late_days: submission for late_days, submission in latest.items() if late_days <= max_late_days}


def evaluate_submission(
    submission: Submission, checks: Sequence[Check], results: Mapping[int, MatchResult]
) -> Evaluation:
    """`results` is keyed by the opponent's version id."""
    if submission.state == Submission.State.FAILED:
        return Evaluation(submission, tuple(CheckResult(check, 0.0, False, None, None) for check in checks))
    check_results = []
    for check in checks:
        match_id, practice_match_id, score = results.get(check.opponent_id, MatchResult())
        passed = None if score is None else score >= check.min_score - _SCORE_TOLERANCE
        check_results.append(CheckResult(check, score, passed, match_id, practice_match_id))
    return Evaluation(submission, tuple(check_results))


def compute_grade(
    assignment: Assignment,
    checks: Sequence[Check],
    deadline: datetime,
    candidates: Mapping[int, Evaluation],
    *,
    is_too_late: bool = False,
    free_late_days_left: int = 0,
    tournament_rank: int | None = None,
    override: GradeOverride | None = None,
) -> Grade:
    """`candidates` has the keys of `select_candidates`. The most points count, and of equal ones the earliest."""

    def compute_penalty(late_days: int) -> float:
        percent = min(100, max(0, late_days - free_late_days_left) * assignment.late_penalty_percent)
        return round((candidates[late_days].points or 0) * percent / 100, 2)

    def compute_net_points(late_days: int) -> float:
        return round((candidates[late_days].points or 0) - compute_penalty(late_days), 2)

    is_pending = any(evaluation.points is None for evaluation in candidates.values())
    late_days = max(candidates) if is_pending else max(candidates, key=compute_net_points, default=0)
    counted = candidates.get(late_days)
    check_points, penalty = (counted.points or 0.0, compute_penalty(late_days)) if counted else (0.0, 0.0)
    has_rank_points = tournament_rank is not None and tournament_rank <= len(assignment.rank_points)
    tournament_points = float(assignment.rank_points[tournament_rank - 1]) if tournament_rank and has_rank_points else 0
    status = GradeStatus.PENDING if is_pending else GradeStatus.GRADED if counted else GradeStatus.MISSING
    return Grade(
        status=GradeStatus.GRADED if override else status,
        deadline=deadline,
        submission=counted.submission if counted else None,
        is_too_late=is_too_late,
        checks=counted.checks if counted else tuple(CheckResult(check, None, None, None, None) for check in checks),
        check_points=check_points,
        late_days=late_days,
        free_late_days=min(late_days, free_late_days_left),
        penalty=penalty,
        tournament_rank=tournament_rank,
        tournament_points=tournament_points,
        override=override,
        computed_points=None if is_pending else round(check_points - penalty + tournament_points, 2),
    )
