"""Who may request the pages and endpoints of teams."""

from maklum_arena.models import Team, TeamCode
from tests.arena.sample_course import MEMBERS, TEAM, CourseCase

CODE, JOIN_CODE = "5ec2e7c0de", "0be11c0de"
INSTRUCTOR = {"instructor"}
EDITORS = TEAM - {"assistant"}
STUDENTS = {"classmate", "author", "teammate"}
PAGE, ENDPOINT = "/courses/{course}/teams", "/api/v1/courses/{course}/teams"


def add_samples(sample, run_pending_jobs):
    empty_team = Team.objects.create(course=sample.course, name="Empty Team")
    TeamCode.objects.create(team_id=sample.names["team"], value=CODE)
    TeamCode.objects.create(team=empty_team, value=JOIN_CODE)
    sample.names["empty_team"] = empty_team.pk
    sample.secrets[CODE] = TEAM


def build_step_case(step, roles, team="team", **fields):
    return CourseCase(f"POST {PAGE}/{{{team}}}/", roles, 302, {"step": step, **fields})


CASES = [
    CourseCase(f"GET {PAGE}/", MEMBERS, expected_texts=("Secret Team", "Fullname author", "Fullname unclaimed")),
    CourseCase(f"GET {PAGE}/{{team}}/", MEMBERS, expected_texts=(CODE, "Fullname teammate", "teambot")),
    CourseCase(f"POST {PAGE}/", {"classmate", "instructor"}, 302, {"name": "New"}, 200, {"assistant": 403}),
    CourseCase(f"GET {PAGE}/join/?code={JOIN_CODE}", STUDENTS),
    CourseCase(f"POST {PAGE}/join/", STUDENTS, 200, {"code": JOIN_CODE}, statuses={"classmate": 302}),
    CourseCase(f"GET {PAGE}/leave/", STUDENTS, statuses={"classmate": 302}),
    CourseCase(f"POST {PAGE}/leave/", STUDENTS, 302),
    build_step_case("rename", EDITORS, name="Renamed"),
    build_step_case("code", EDITORS),
    build_step_case("add", INSTRUCTOR, student="nickname-classmate"),
    build_step_case("remove", INSTRUCTOR, member="{author_member}"),
    build_step_case("delete", INSTRUCTOR, "empty_team"),
    CourseCase(f"GET {ENDPOINT}", MEMBERS, expected_texts=(CODE, "Fullname author")),
    CourseCase(f"POST {ENDPOINT}", {"classmate", "instructor"}, 201, {"name": "New"}, 400, {"assistant": 403}),
    CourseCase(f"POST {ENDPOINT}/join", STUDENTS, 400, {"code": JOIN_CODE}, statuses={"classmate": 200}),
    CourseCase(f"POST {ENDPOINT}/leave", STUDENTS, 204, statuses={"classmate": 400}),
    CourseCase(f"GET {ENDPOINT}/{{team}}", MEMBERS, expected_texts=(CODE,)),
    CourseCase(f"PATCH {ENDPOINT}/{{team}}", EDITORS, body={"name": "Renamed"}),
    CourseCase(f"DELETE {ENDPOINT}/{{empty_team}}", INSTRUCTOR, 204),
    CourseCase(f"POST {ENDPOINT}/{{team}}/code", EDITORS),
    CourseCase(f"PUT {ENDPOINT}/{{team}}/members/{{classmate_member}}", INSTRUCTOR),
    CourseCase(f"DELETE {ENDPOINT}/{{team}}/members/{{author_member}}", INSTRUCTOR),
]
