"""Who may request the pages and endpoints of a course itself."""

from maklum_arena.models import User
from tests.arena.sample_course import MEMBERS, CourseCase

INSTRUCTOR = {"instructor"}
USERS = MEMBERS | {"other_instructor"}
NOT_A_CREATOR = {"other_instructor": 403}


def add_samples(sample, run_pending_jobs):
    User.objects.filter(pk=sample.users["instructor"].pk).update(can_create_courses=True)


CASES = [
    CourseCase("GET /courses/", USERS, expected_texts=("Secret Course",)),
    CourseCase("GET /courses/new/", INSTRUCTOR, statuses=NOT_A_CREATOR),
    CourseCase("POST /courses/new/", INSTRUCTOR, 302, {"name": "New", "time_zone": "UTC"}, statuses=NOT_A_CREATOR),
    CourseCase("GET /courses/{course}/", MEMBERS, expected_texts=("Secret Course",)),
    *(
        CourseCase(f"GET /courses/{{course}}/{page}/", INSTRUCTOR)
        for page in ("settings", "settings/ladder", "copy", "purge", "history")
    ),
    CourseCase("POST /courses/{course}/settings/ladder/", INSTRUCTOR, 302, {"rules": "masters", "clock": "1+0"}),
    CourseCase("POST /courses/{course}/archive/", INSTRUCTOR, 302),
    CourseCase("POST /courses/{course}/unarchive/", INSTRUCTOR, 302),
    CourseCase("POST /courses/{course}/copy/", INSTRUCTOR, 302, {"name": "Next", "shift_days": 364}),
    CourseCase("POST /courses/{course}/purge/", INSTRUCTOR, 200, {"is_confirmed": "on"}),
    CourseCase("GET /api/v1/courses", USERS, expected_texts=("Secret Course",)),
    CourseCase("POST /api/v1/courses", INSTRUCTOR, 201, {"name": "New"}, statuses=NOT_A_CREATOR),
    CourseCase("GET /api/v1/courses/{course}", MEMBERS),
    CourseCase("PATCH /api/v1/courses/{course}", INSTRUCTOR, body={"free_late_days": 2}),
    # The sample course has a tournament in progress.
    CourseCase("POST /api/v1/courses/{course}/archive", INSTRUCTOR, 400),
    CourseCase("POST /api/v1/courses/{course}/unarchive", INSTRUCTOR),
    CourseCase("POST /api/v1/courses/{course}/copy", INSTRUCTOR, 201, {"name": "Next"}),
    CourseCase("POST /api/v1/courses/{course}/purge", INSTRUCTOR, body={"dry_run": True}),
    CourseCase("GET /api/v1/courses/{course}/audit", INSTRUCTOR),
]
