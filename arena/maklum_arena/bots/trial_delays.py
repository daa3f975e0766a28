"""Finds the pending trials that the platform is delaying, and the cause of each delay."""

from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from maklum_arena.common.permissions import RequestUser, can_manage_bot
from maklum_arena.jobs.selectors import get_language_keys
from maklum_arena.models import Job, Version, Worker


def get_delayed_trial_jobs() -> QuerySet[Job]:
    """The trial jobs that had a platform fault, or whose language no live worker supports."""
    is_unsupported = ~Q(languages__in=_get_supported_language_keys())
    return Job.objects.filter(Q(fault_count__gt=0) | is_unsupported, version__isnull=False)


def describe_trial_delays(user: RequestUser, versions: Collection[Version]) -> dict[int, str]:
    """Maps the id of each delayed version that `user` manages to the cause. Only staff get a fault's details."""
    managed_versions = {version.pk: version for version in versions if can_manage_bot(user, version.bot)}
    if not managed_versions:
        return {}
    supported_languages = _get_supported_language_keys()
    causes = {}
    for job in Job.objects.filter(version__in=managed_versions).only(
        "version", "languages", "fault_count", "fault_cause"
    ):
        version = managed_versions[job.version_id or 0]
        if job.languages not in supported_languages:
            causes[version.pk] = _("No worker of this site can run %(language)s.") % {
                "language": version.language_title
            }
        elif job.fault_count:
            cause = _("The site could not run the trial, and will try again. Failed attempts: %(count)d.")
            details = f"\n{job.fault_cause}" if user.is_staff else ""
            causes[version.pk] = cause % {"count": job.fault_count} + details
    return causes


def _get_supported_language_keys() -> set[str]:
    # A live page is rendered again if a row that it read changes, and each heartbeat changes a worker's other columns.
    return get_language_keys(Worker.objects.filter_live().only("languages").order_by("pk"))
