"""Orders trial jobs by a virtual deadline: the time of the upload plus a multiple of its expected duration.

So short jobs overtake long ones, but only those that are less than `MAX_HANDICAP_SECONDS` older. A user's deadline
counts from that user's previous one, so users share the workers' time equally whatever their number of uploads.
"""

from django.db.models import F, Max
from django.db.models.functions import Least

from maklum_arena.common.database import get_database_time
from maklum_arena.models import Job, TrialCost
from maklum_sandbox.languages import LANGUAGES

HANDICAP_FACTOR = 30
MAX_HANDICAP_SECONDS = 120
_DEFAULT_COMPILED_SECONDS, _DEFAULT_INTERPRETED_SECONDS = 1.5, 0.5
_SAMPLE_WEIGHT = 0.1
_MAX_SAMPLE_RATIO = 3
"""A sample counts as at most this multiple of the average, so that one slow bot does not demote its language."""


def compute_trial_deadline(language: str, user_id: int) -> int:
    """The `queue_position` of a new trial job, in milliseconds since the epoch."""
    seconds = TrialCost.objects.filter(language=language).values_list("seconds", flat=True).first()
    handicap_seconds = min(HANDICAP_FACTOR * (seconds or _get_default_seconds(language)), MAX_HANDICAP_SECONDS)
    user_jobs = Job.objects.filter(priority=Job.Priority.TRIAL, user=user_id)
    previous_deadline: int = user_jobs.aggregate(deadline=Max("queue_position", default=0))["deadline"]
    return max(previous_deadline, round(get_database_time().timestamp() * 1000)) + round(handicap_seconds * 1000)


def record_trial_cost(language: str, seconds: float) -> None:
    """Add a job that took `seconds` to the average. This locks the language's row, so call it last in a transaction."""
    sample = Least(seconds, F("seconds") * _MAX_SAMPLE_RATIO)
    average = F("seconds") * (1 - _SAMPLE_WEIGHT) + sample * _SAMPLE_WEIGHT
    if not TrialCost.objects.filter(language=language).update(seconds=average):
        first_cost = TrialCost(language, min(seconds, _get_default_seconds(language) * _MAX_SAMPLE_RATIO))
        TrialCost.objects.bulk_create([first_cost], ignore_conflicts=True)


def _get_default_seconds(language: str) -> float:
    is_compiled = language in LANGUAGES and LANGUAGES[language].build_command
    return _DEFAULT_COMPILED_SECONDS if is_compiled else _DEFAULT_INTERPRETED_SECONDS
