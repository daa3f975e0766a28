"""The gradebook and copy detection on a phone, in Thai."""

from datetime import timedelta

from django.utils import timezone

from maklum_arena.models import GradeOverride, SimilarPair
from maklum_arena.similarity.services import refresh_reports
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading
from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_client, create_user
from tests.browser.test_pages import FIND_SERIOUS_VIOLATIONS_SCRIPT
from tests.requirements import ROOT
from tests.sandbox.similarity.solutions import disguise_solution, get_solutions


def test_pages_have_no_horizontal_overflow_or_serious_axe_violation(site, live_server, page):
    course = create_course(time_zone="Asia/Bangkok")
    deadline = timezone.now() - timedelta(hours=1)
    assignment = create_assignment(course, deadline=deadline, max_late_days=2, late_penalty_percent=10)
    create_assignment(course, "Search_with_a_long_name_and_no_spaces")
    for index, disguises in enumerate([(), ("rename", "dead_code")]):
        fields = {"student_id": f"067000{index}", "name": f"นักศึกษา Student {index}", "section": "1"}
        student = add_member(course, create_user(f"student{index}"), **fields)
        code = disguise_solution(get_solutions("python")[0], "python", disguises)
        finish_grading(create_submission(assignment, student, code), [1, 0.5])
    GradeOverride.objects.create(assignment=assignment, membership=student, points=7.5, reason="Appeal")
    add_member(course, email="a_student_with_a_long_address@example.org")
    refresh_reports()
    cookies = {"sessionid": create_client(get_instructor(course)).cookies["sessionid"].value, "django_language": "th"}
    page.context.add_cookies(
        [{"name": name, "value": value, "url": live_server.url} for name, value in cookies.items()]
    )
    page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
    page.set_viewport_size({"width": 360, "height": 800})
    suffixes = "grades", f"grades/{student.pk}", "grades/export", "release", "similarity"
    paths = [f"/courses/{course.slug}/gradebook/", *(f"/assignments/{assignment.pk}/{suffix}/" for suffix in suffixes)]

    for path in [*paths, SimilarPair.objects.get().get_absolute_url()]:
        assert page.goto(live_server.url + path).ok
        assert page.evaluate(FIND_SERIOUS_VIOLATIONS_SCRIPT) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path

    assert page.locator(".region").first.evaluate("(region) => getComputedStyle(region).display") == "grid"
