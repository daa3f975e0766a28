from maklum_arena.models import SimilarPair
from maklum_arena.similarity.services import refresh_reports
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading
from tests.arena.sample_course import COURSE_STAFF, TEAM, CourseCase
from tests.sandbox.similarity.solutions import generate_code

_PAGE, _API = "/assignments/{copied_assignment}/similarity", "/api/v1/assignments/{copied_assignment}/similarity"
_NAMES = ("Fullname author", "Fullname classmate")

CASES = [
    CourseCase(f"GET {_PAGE}/", COURSE_STAFF, expected_texts=_NAMES),
    CourseCase(f"GET {_PAGE}/{{first_digest}}/{{second_digest}}/", COURSE_STAFF, expected_texts=("secret_original",)),
    CourseCase(f"GET {_API}", COURSE_STAFF, expected_texts=_NAMES),
    CourseCase(f"GET {_API}/{{first_digest}}-{{second_digest}}", COURSE_STAFF, expected_texts=("bot.py",)),
]


def add_samples(sample, run_pending_jobs):
    assignment = create_assignment(sample.course, "Copied homework", checks=[("random", 0.5, 1)])
    for role, name in ("author", "secret_original"), ("classmate", "secret_copy"):
        finish_grading(create_submission(assignment, sample.memberships[role], generate_code(0).replace("total", name)))
    refresh_reports()
    pair = SimilarPair.objects.get(assignment=assignment)
    sample.names |= {"copied_assignment": assignment.pk, "first_digest": pair.first_id, "second_digest": pair.second_id}
    sample.secrets |= {"secret_original": TEAM, "secret_copy": COURSE_STAFF | {"classmate"}}
