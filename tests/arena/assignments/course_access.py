"""Who may request the pages and endpoints of assignments, submissions and extensions."""

from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.assignments.services.extensions import grant_extension
from maklum_arena.assignments.services.management import read_starter_code, set_starter_code
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading
from tests.arena.factories import create_source_file
from tests.arena.sample_course import COURSE_STAFF, MEMBERS, TEAM, CourseCase
from tests.samples import GREEDY

INSTRUCTOR = {"instructor"}
_CHECKS = [{"opponent": "house:greedy", "min_score": 0.5, "points": 1}]
_DEADLINE = "2100-01-01T12:00"


def add_samples(sample, run_pending_jobs):
    instructor, author = sample.users["instructor"], sample.memberships["author"]
    assignment = create_assignment(sample.course, "Secret Assignment", description="Secret description")
    starter_file = SimpleUploadedFile("starter.py", f"{GREEDY}\n# Secret starter".encode())
    set_starter_code(instructor, assignment, read_starter_code(starter_file))
    submission = finish_grading(create_submission(assignment, author, f"{GREEDY}\n# Secret solution"))
    deadline = assignment.deadline + timedelta(days=1)
    extension = grant_extension(instructor, assignment, deadline, membership=author, reason="Secret illness")[0]
    result = submission.results.earliest("pk")
    sample.objects |= {"assignment": assignment, "submission": submission}
    sample.names |= {
        "assignment": assignment.pk,
        "submission": submission.pk,
        "extension": extension.pk,
        "submitted_version": submission.version_id,
        "graded_match": result.match_id,
        "practice_match": result.practice_match_id,
    }
    sample.secrets |= dict.fromkeys([assignment.name, assignment.description, "Secret starter"], MEMBERS)
    sample.secrets |= dict.fromkeys([submission.receipt_code, "Secret solution"], TEAM)
    sample.secrets |= dict.fromkeys([str(assignment.seed), extension.reason], COURSE_STAFF)


def build_file_data(sample):
    return {"file": create_source_file(), "name": "entry"}


_API = "/api/v1/assignments/{assignment}"
CASES = [
    CourseCase("GET /courses/{course}/assignments/new/", INSTRUCTOR),
    CourseCase("GET /assignments/{assignment}/", MEMBERS, expected_texts=("Secret description",)),
    CourseCase("POST /assignments/{assignment}/", MEMBERS, 302, build_file_data),
    CourseCase("GET /assignments/{assignment}/starter/", MEMBERS, expected_texts=("Secret starter",)),
    CourseCase("GET /assignments/{assignment}/edit/", INSTRUCTOR),
    CourseCase("POST /assignments/{assignment}/edit/", INSTRUCTOR),
    CourseCase("GET /assignments/{assignment}/delete/", INSTRUCTOR),
    CourseCase("POST /assignments/{assignment}/delete/", INSTRUCTOR, 302),
    CourseCase("GET /assignments/{assignment}/extensions/", COURSE_STAFF, expected_texts=("Secret illness",)),
    CourseCase(
        "POST /assignments/{assignment}/extensions/", COURSE_STAFF, 302, {"section": "1", "deadline": _DEADLINE}
    ),
    CourseCase("POST /assignments/{assignment}/extensions/{extension}/revoke/", COURSE_STAFF, 302),
    CourseCase("GET /submissions/{submission}/", TEAM, expected_texts=("Fullname author",)),
    CourseCase("GET /api/v1/matches/{graded_match}", COURSE_STAFF, denied_status=404, statuses={"visitor": 404}),
    CourseCase("GET /api/v1/matches/{practice_match}", TEAM, denied_status=404, statuses={"visitor": 404}),
    CourseCase("GET /api/v1/courses/{course}/assignments", MEMBERS, expected_texts=("Secret Assignment",)),
    CourseCase(
        "POST /api/v1/courses/{course}/assignments",
        INSTRUCTOR,
        201,
        {"name": "New", "deadline": _DEADLINE, "checks": _CHECKS},
    ),
    CourseCase(f"GET {_API}", MEMBERS),
    CourseCase(f"PATCH {_API}", INSTRUCTOR, body={"checks": _CHECKS}),
    CourseCase(f"DELETE {_API}", INSTRUCTOR, 204),
    CourseCase(f"GET {_API}/starter", MEMBERS, expected_texts=("Secret starter",)),
    CourseCase(f"POST {_API}/starter", INSTRUCTOR, body=build_file_data),
    CourseCase(f"DELETE {_API}/starter", INSTRUCTOR, 204),
    CourseCase(f"GET {_API}/problems", COURSE_STAFF),
    CourseCase(f"GET {_API}/submissions", MEMBERS, expected_texts=("nickname-author",)),
    CourseCase(f"POST {_API}/submissions", {"author", "teammate"}, 201, {"version": "{submitted_version}"}),
    CourseCase(f"POST {_API}/uploads", MEMBERS, 201, build_file_data),
    CourseCase("GET /api/v1/submissions/{submission}", TEAM),
    CourseCase(f"GET {_API}/extensions", COURSE_STAFF, expected_texts=("Secret illness",)),
    CourseCase(f"POST {_API}/extensions", COURSE_STAFF, 201, {"member": "{classmate_member}", "deadline": _DEADLINE}),
    CourseCase(f"DELETE {_API}/extensions/{{extension}}", COURSE_STAFF, 204),
]
