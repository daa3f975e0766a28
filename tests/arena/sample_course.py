"""A course with a user in each role, and the types in which each feature declares its access cases."""

from dataclasses import dataclass, field

from maklum_arena.models import Course, Membership, User
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_user

LOGIN = "login redirect"
ROLES = "visitor", "other_instructor", "classmate", "author", "teammate", "assistant", "instructor"
COURSE_STAFF = frozenset({"assistant", "instructor"})
TEAM = COURSE_STAFF | {"author", "teammate"}
MEMBERS = TEAM | {"classmate"}


@dataclass
class CourseCase:
    """A request that `allowed_roles` may make.

    The others get `denied_status` (default 403) if they are members, 404 if they are not, and a login redirect or
    401 if they are anonymous. `statuses` overrides that for single roles.
    """

    request_line: str
    allowed_roles: frozenset | set
    status: int = 200
    body: object = None
    """JSON or form data, with `{name}` placeholders; or a function of the sample that returns multipart data."""
    denied_status: int = 403
    statuses: dict = field(default_factory=dict)
    expected_texts: tuple = ()
    """Texts that the instructor's response must contain."""

    @property
    def method(self):
        return self.request_line.split()[0]

    @property
    def path(self):
        return self.request_line.split()[1]

    def get_expected_status(self, role):
        if role in self.statuses:
            return self.statuses[role]
        if role in self.allowed_roles:
            return self.status
        if role == "visitor":
            return 401 if self.path.startswith("/api/") else LOGIN
        return self.denied_status if role in MEMBERS else 404


@dataclass
class SampleCourse:
    course: Course
    users: dict[str, User | None]
    memberships: dict[str, Membership]
    names: dict[str, object]
    """The values of the cases' placeholders."""
    secrets: dict[str, frozenset | set]
    """Each text that must not leak, with the roles that may see it."""
    objects: dict[str, object] = field(default_factory=dict)
    """Rows that one feature's `add_samples` creates for a later one."""


def build_sample_course():
    users = {role: None if role == "visitor" else create_user(f"account-{role}") for role in ROLES}
    course = create_course("Secret Course", users["instructor"], max_team_size=3)
    create_course("Other Course", users["other_instructor"])
    memberships = {
        "instructor": course.memberships.get(),
        "assistant": add_member(course, users["assistant"], role="assistant"),
    }
    secrets = {course.name: MEMBERS, "Secret Team": MEMBERS}
    for index, role in enumerate(["classmate", "author", "teammate", "unclaimed"]):
        identity = {"student_id": f"06790{index}1", "name": f"Fullname {role}", "email": f"{role}@example.org"}
        team = "Secret Team" if role in ("author", "teammate") else None
        memberships[role] = add_member(
            course, users.get(role), team=team, section="1", nickname=f"nickname-{role}", **identity
        )
        secrets |= dict.fromkeys([*identity.values(), f"account-{role}"], COURSE_STAFF | {role})
        secrets[f"nickname-{role}"] = MEMBERS
    names = {"course": course.slug, "team": memberships["author"].team_id}
    names |= {f"{role}_member": membership.pk for role, membership in memberships.items()}
    return SampleCourse(course, users, memberships, names, secrets)
