"""Queries of the job queue and the workers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Now

from maklum_arena.common.permissions import RequestUser
from maklum_arena.common.visibility import build_course_filter, get_staff_course_ids
from maklum_arena.models import Job, Match, Worker
from maklum_arena.models.constants import HOUSE
from maklum_engine.messages import Message
from maklum_engine.referee.trial import TRIAL_PAIRS
from maklum_sandbox.languages import LANGUAGES

QUICK_PRIORITIES = (Job.Priority.TRIAL, Job.Priority.RUN, Job.Priority.PLACEMENT)
_SAMPLE_MATCH_COUNT = 50
_DEFAULT_SECONDS_PER_PAIR = 0.5


def build_language_key(languages: Iterable[str]) -> str:
    return "+".join(sorted(set(languages) - {HOUSE}))


def get_language_keys(workers: Iterable[Worker]) -> set[str]:
    """The key of each language combination that a single one of `workers` supports."""
    return {
        build_language_key(languages)
        for worker in workers
        for count in (0, 1, 2)
        for languages in combinations(worker.languages, count)
    }


def get_supported_jobs(workers: Iterable[Worker]) -> QuerySet[Job]:
    return Job.objects.filter(languages__in=get_language_keys(workers))


def get_claimable_jobs(workers: Iterable[Worker]) -> QuerySet[Job]:
    return get_supported_jobs(workers).filter(leased_until=None, not_before__lte=Now())


def get_supported_languages() -> list[str]:
    worker_languages = {language for worker in Worker.objects.filter_live() for language in worker.languages}
    return [language for language in LANGUAGES if language in worker_languages]


def get_sandbox_setup_hint() -> Message | None:
    """The sandbox setup instructions, if there are live workers and none of them has a sandbox."""
    setup_hints = list(Worker.objects.filter_live().values_list("setup_hint", flat=True))
    if setup_hints and all(setup_hints):
        return Message.from_json(setup_hints[0])  # type: ignore[arg-type]
    return None


@dataclass(frozen=True)
class QueueSummary:
    priority: Job.Priority
    waiting: int
    running: int
    wait_seconds: int | None
    """The estimated wait of a job that is enqueued now with `priority`. None if no worker can claim it."""


@dataclass(frozen=True)
class QueueReport:
    workers: list[Worker]
    summaries: list[QueueSummary]


def estimate_seconds_per_pair() -> float:
    """The mean over the latest `_SAMPLE_MATCH_COUNT` finished matches. A hidden one would change a public page."""
    latest_matches = (
        Match.objects.filter(status=Match.Status.FINISHED)
        .exclude(audience=Match.Audience.STAFF)
        .order_by("-pk")
        .values_list("duration_seconds", "pairs")
    )
    sample = list(latest_matches[:_SAMPLE_MATCH_COUNT])
    if not sample:
        return _DEFAULT_SECONDS_PER_PAIR
    return sum(seconds or 0 for seconds, _ in sample) / sum(pairs for _, pairs in sample)


def build_queue_report(user: RequestUser) -> QueueReport:
    workers = list(Worker.objects.filter_live().order_by("lane", "pk"))
    # The number of remaining matches of a hidden tournament would leak its results.
    is_hidden = Q(match__audience=Match.Audience.STAFF) & ~Q(match__course__in=get_staff_course_ids(user))
    jobs, is_counted = Job.objects.all(), Q(pk__isnull=False)
    if not user.is_staff:
        jobs = jobs.exclude(is_hidden, match__kind=Match.Kind.TOURNAMENT)
        # The jobs of other courses and unreleased graded matches delay everyone, so they count only in the wait.
        prefixes = "match__", "version__bot__", "analysis__match__"
        is_counted = Q(~is_hidden | Q(match=None), *(build_course_filter(user, prefix) for prefix in prefixes))
    is_waiting = Q(leased_until=None)
    totals = jobs.values_list("priority").annotate(
        waiting=Count("pk", filter=is_counted & is_waiting),
        total=Count("pk", filter=is_counted),
        # An analysis takes about as long as a trial.
        pairs=Sum(Coalesce("match__pairs", TRIAL_PAIRS), filter=is_waiting, default=0),
    )
    counts = {priority: row for priority, *row in totals}
    seconds_per_pair = estimate_seconds_per_pair()
    slot_count = sum(worker.lane == Worker.Lane.SLOT for worker in workers)

    summaries, pairs_ahead = [], 0
    for priority in Job.Priority:
        waiting_count, total_count, pair_count = counts.get(priority, (0, 0, 0))
        pairs_ahead += pair_count
        worker_count = len(workers) if priority in QUICK_PRIORITIES else slot_count
        wait_seconds = round(pairs_ahead * seconds_per_pair / worker_count) if worker_count else None
        summaries.append(QueueSummary(priority, waiting_count, total_count - waiting_count, wait_seconds))
    return QueueReport(workers, summaries)
