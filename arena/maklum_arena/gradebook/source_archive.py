"""Streams the counted sources of an assignment as a zip, with a directory for each student."""

import io
import ntpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence

from django.http import StreamingHttpResponse
from django.utils import timezone

from maklum_arena.assignments.selectors.grades import compute_grades
from maklum_arena.bots.sources import load_version_source
from maklum_arena.common.csv_files import Cell, write_csv
from maklum_arena.common.http import build_attachment_headers
from maklum_arena.gradebook.exports import build_file_stem, claim_unique_name
from maklum_arena.gradebook.selectors import get_students
from maklum_arena.models import Assignment, Membership, Submission, Version
from maklum_sandbox.intake.source import read_files

INDEX_NAME = "index.csv"
_INDEX_HEADERS = "student_id", "name", "email", "source", "directory", "submission_id", "submitted_at", "sha256"
_UNSAFE_CHARACTER_PATTERN = re.compile(r"[^\w.@+\u0e00-\u0e7f-]|^[.-]|\.\Z")
_MAX_DIRECTORY_LENGTH = 60


class _StreamBuffer(io.BytesIO):
    """It cannot seek, so `zipfile` never changes bytes that were already sent."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def pop_bytes(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


def build_sources_response(assignment: Assignment) -> StreamingHttpResponse:
    """It checks no permission. All queries are made before the response starts."""
    students = list(get_students(assignment.course))
    submissions = {pk: grade.submission for pk, grade in compute_grades(assignment, students).items()}
    version_ids = {submission.version_id for submission in submissions.values() if submission}
    versions = Version.objects.only("upload", "manifest", "sha256").in_bulk(version_ids)
    return StreamingHttpResponse(
        filter(None, _stream_archive(students, submissions, versions)),
        content_type="application/zip",
        headers=build_attachment_headers(f"{build_file_stem(assignment.course, assignment)}-sources.zip"),
    )


def _stream_archive(
    students: Sequence[Membership], submissions: Mapping[int, Submission | None], versions: Mapping[int, Version]
) -> Iterator[bytes]:
    buffer, used_names = _StreamBuffer(), {INDEX_NAME}
    rows: list[Sequence[Cell]] = [_INDEX_HEADERS]
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            identity = student.student_id, student.name, student.email
            if (submission := submissions[student.pk]) is None:
                rows.append([*identity, "not submitted", None, None, None, None])
                continue
            version = versions[submission.version_id]
            details = submission.pk, submission.submitted_at.isoformat(), version.sha256
            if (source := load_version_source(version)) is None:
                rows.append([*identity, "missing from storage", None, *details])
                continue
            directory = claim_unique_name(_sanitize_name(student.identifier), used_names)
            rows.append([*identity, "included", directory, *details])
            date_time = timezone.localtime(submission.submitted_at).timetuple()[:6]
            for path, chunks in read_files(source.container, source.manifest.files):
                member = zipfile.ZipInfo(f"{directory}/{path}", date_time)
                member.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(member, "w") as file:
                    for chunk in chunks:
                        file.write(chunk)
                        yield buffer.pop_bytes()
        archive.writestr(INDEX_NAME, write_csv(rows))
    yield buffer.pop_bytes()


def _sanitize_name(name: str) -> str:
    name = _UNSAFE_CHARACTER_PATTERN.sub("_", name[:_MAX_DIRECTORY_LENGTH])
    return f"_{name}" if ntpath.isreserved(name) else name
