"""Erases the code of versions. A version without an upload has no other copy: workers evict theirs."""

import shutil
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet

from maklum_arena.models import Check, PendingErasure, Submission, Trial, Version

BUILDS_DIRECTORY = "builds"


def get_builds_directory(version_id: int) -> str:
    """The storage name of the directory that contains one build archive for each toolchain."""
    return f"{BUILDS_DIRECTORY}/{version_id}"


def get_course_retained_versions() -> QuerySet[Version]:
    """The versions that a regrade needs: every check's opponent, and those submitted in a course that is not purged."""
    submissions = Submission.objects.filter(assignment__course__purged_at=None)
    return Version.objects.filter(Q(pk__in=submissions.values("version")) | Q(pk__in=Check.objects.values("opponent")))


@transaction.atomic
def erase_sources(versions: QuerySet[Version]) -> None:
    """Clear every field of `versions` that can quote their code, and delete their files on commit.

    The versions that a course retains are skipped.
    """
    versions = versions.exclude(pk__in=get_course_retained_versions())
    uploads = dict(versions.exclude(upload="").values_list("pk", "upload"))
    PendingErasure.objects.bulk_create(PendingErasure(version_id=pk, upload_name=name) for pk, name in uploads.items())
    Version.objects.filter(pk__in=uploads).update(upload="", filename="", failure=None, build_log="", manifest=None)
    Trial.objects.filter(version__in=uploads).update(failure=None)
    if uploads:
        transaction.on_commit(delete_erased_files, robust=True)


def delete_erased_files() -> None:
    """Also called periodically, for a process that died between the commit and the deletion."""
    for erasure in PendingErasure.objects.all():
        default_storage.delete(erasure.upload_name)
        delete_builds(erasure.version_id)
        erasure.delete()


def delete_builds(version_id: int) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(default_storage.path(get_builds_directory(version_id)))
