from maklum_arena.models import GradeOverride
from tests.arena.sample_course import COURSE_STAFF, MEMBERS, CourseCase

INSTRUCTOR = {"instructor"}
_PAGE, _API = "/assignments/{assignment}", "/api/v1/assignments/{assignment}"
_NAMES = ("Fullname author", "Fullname unclaimed")
_OVERRIDE = {"points": 3, "reason": "Regraded by hand"}

CASES = [
    CourseCase("GET /courses/{course}/gradebook/", COURSE_STAFF, expected_texts=(*_NAMES, "91.37")),
    CourseCase("GET /courses/{course}/gradebook/export/", COURSE_STAFF),
    CourseCase("GET /courses/{course}/gradebook/export/?format=canvas", COURSE_STAFF, expected_texts=_NAMES),
    CourseCase(f"GET {_PAGE}/grades/", COURSE_STAFF, expected_texts=_NAMES),
    CourseCase(f"GET {_PAGE}/grades/export/", COURSE_STAFF),
    CourseCase(f"GET {_PAGE}/grades/export/?format=plain", COURSE_STAFF, expected_texts=_NAMES),
    CourseCase(f"GET {_PAGE}/submissions.zip", COURSE_STAFF, expected_texts=("0679011/bot.py",)),
    CourseCase(f"GET {_PAGE}/grades/{{author_member}}/", COURSE_STAFF),
    CourseCase(f"GET {_PAGE}/grades/{{teammate_member}}/", COURSE_STAFF, expected_texts=("Secret override",)),
    CourseCase(f"POST {_PAGE}/grades/{{author_member}}/", COURSE_STAFF, 302, _OVERRIDE),
    CourseCase(f"POST {_PAGE}/grades/{{teammate_member}}/remove-override/", COURSE_STAFF, 302),
    CourseCase(f"GET {_PAGE}/grades/{{author_member}}/regrade/", COURSE_STAFF),
    CourseCase(f"POST {_PAGE}/grades/{{author_member}}/regrade/", COURSE_STAFF, 302),
    CourseCase(f"GET {_PAGE}/regrade/", COURSE_STAFF),
    CourseCase(f"POST {_PAGE}/regrade/", COURSE_STAFF, 302),
    CourseCase(f"GET {_PAGE}/release/", INSTRUCTOR),
    CourseCase(f"POST {_PAGE}/release/", INSTRUCTOR, 302),
    CourseCase(f"POST {_PAGE}/release/withdraw/", INSTRUCTOR, 302),
    CourseCase("GET /api/v1/courses/{course}/grades", COURSE_STAFF, expected_texts=_NAMES),
    CourseCase("GET /api/v1/courses/{course}/grades.csv", COURSE_STAFF, expected_texts=_NAMES),
    CourseCase(f"GET {_API}/grades", MEMBERS, expected_texts=(*_NAMES, "91.37", "Secret override")),
    CourseCase(f"GET {_API}/grades?search=Fullname&show=unsubmitted", MEMBERS),
    CourseCase(f"GET {_API}/grades.csv?format=moodle", COURSE_STAFF, expected_texts=("0679011",)),
    CourseCase(f"GET {_API}/submissions.zip", COURSE_STAFF),
    CourseCase(f"POST {_API}/regrade", COURSE_STAFF, body={}),
    CourseCase(f"PUT {_API}/overrides/{{author_member}}", COURSE_STAFF, body=_OVERRIDE),
    CourseCase(f"DELETE {_API}/overrides/{{teammate_member}}", COURSE_STAFF),
    CourseCase(f"GET {_API}/release", COURSE_STAFF),
    CourseCase(f"POST {_API}/release", INSTRUCTOR),
    CourseCase(f"DELETE {_API}/release", INSTRUCTOR),
]


def add_samples(sample, run_pending_jobs):
    GradeOverride.objects.create(
        assignment=sample.objects["assignment"],
        membership=sample.memberships["teammate"],
        points=91.37,
        reason="Secret override",
    )
    # With a delimiter, since the digits alone could occur in a timestamp.
    sample.secrets |= dict.fromkeys([">91.37", " 91.37", "Secret override"], COURSE_STAFF)
