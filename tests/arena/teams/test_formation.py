from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Course, Team
from maklum_arena.teams.services import management
from maklum_arena.teams.services.formation import form_team, join_team, leave_team
from maklum_arena.teams.services.members import assign_named_teams
from tests.arena.accounts.clients import map_concurrently
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_client
from tests.arena.teams.factories import form_test_team, get_code, get_member_users


def test_concurrent_joins_do_not_exceed_team_size(transactional_db, course, students):
    team = form_team(students[0], course, "Naga")
    clients, body = list(map(create_client, students[1:])), {"code": get_code(team)}

    responses = map_concurrently(
        lambda client: client.post(f"/api/v1/courses/{course.slug}/teams/join", body, "application/json"), clients
    )

    assert sorted(response.status_code for response in responses) == [200, 400, 400]
    assert team.members.count() == 2


def test_join_link_changes_nothing_until_confirmed_and_repeating_it_is_harmless(course, students):
    team, client = form_team(students[0], course, "Naga"), create_client(students[1])
    path, data = f"/courses/{course.slug}/teams/join/", {"code": get_code(team).upper()}

    assert "Join Naga" in client.get(path, data).text
    assert get_member_users(team) == {students[0]}
    assert [client.post(path, data).status_code for _attempt in range(2)] == [302, 302]
    assert get_member_users(team) == set(students[:2])


def test_empty_malformed_and_other_course_codes_are_rejected(course, students):
    other_course = create_course("Other", max_team_size=2)
    add_member(other_course, students[1])
    other_code = get_code(form_team(students[1], other_course, "Naga"))
    Team.objects.create(course=course, name="Without code")

    for code in "", "\0", "\ud800", other_code:
        with pytest.raises(ServiceError, match="No team has that join code"):
            join_team(students[0], course, code)


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"teams_close_at": timezone.now() - timedelta(seconds=1)}, "has passed"), ({"max_team_size": 1}, "only instr")],
)
def test_closed_teams_are_changed_only_by_instructors(course, instructor, students, fields, message):
    team = form_team(students[0], course, "Naga")
    Course.objects.update(**fields)

    for action in (
        lambda: form_team(students[1], course, "Garuda"),
        lambda: join_team(students[1], course, get_code(team)),
        lambda: leave_team(students[0], course),
        lambda: management.rename_team(students[0], team, "Garuda"),
    ):
        with pytest.raises(ServiceError, match=message):
            action()

    management.rename_team(instructor, team, "Garuda")
    for member in course.memberships.filter(user__in=students):
        management.add_member(instructor, team, member.pk)
    assert (Team.objects.get().name, team.members.count()) == ("Garuda", 4)
    assert AuditEvent.objects.filter(course=course, actor=instructor).count() == 4


def test_archived_course_refuses_team_changes(course, instructor, students):
    team = form_team(students[0], course, "Naga")
    Course.objects.update(archived_at=timezone.now())

    for action in (
        lambda: leave_team(students[0], course),
        lambda: management.create_team(instructor, course, "Garuda"),
        lambda: management.rename_team(instructor, team, "Garuda"),
        lambda: management.remove_member(instructor, team, team.members.get().pk),
    ):
        with pytest.raises(ServiceError, match="archived"):
            action()


def test_names_that_imitate_a_team_a_nickname_or_the_site_are_rejected(course, students):
    form_team(students[0], course, "Naga")

    for name in "NAGA", "N\u0430ga", "nick3", "House", "staff", "deleted-4", " ", "a\0b", "x" * 41:
        with pytest.raises(ServiceError):
            form_team(students[1], course, name)
    assert Team.objects.count() == 1


def test_dropped_member_frees_capacity_and_last_leaver_deletes_unused_team(course, students):
    team = form_test_team(course, "Naga", *students[:2])
    course.memberships.filter(user=students[1]).update(dropped_at=timezone.now())
    join_team(students[2], course, get_code(team))
    form_team(students[3], course, "Garuda")
    leave_team(students[3], course)

    assert list(Team.objects.all()) == [team]


def test_named_assignment_ignores_case_and_size_and_is_idempotent(course, students):
    names = dict(zip(course.memberships.filter(user__in=students), ["A", "a", "A", ""], strict=True))
    assign_named_teams(course, names)
    code = get_code(Team.objects.get())

    assign_named_teams(course, names)

    team = Team.objects.get()
    assert (team.name, team.members.count(), get_code(team)) == ("A", 3, code)


def test_only_course_staff_find_a_team_by_real_name_or_student_id(course, instructor, students):
    form_team(students[0], course, "Naga")

    def count_matches(user, text):
        return len(create_client(user).get(f"/api/v1/courses/{course.slug}/teams", {"search": text}).json()["items"])

    texts = "nag", "nick0", "Real Name 0", "65000"
    assert [count_matches(students[1], text) for text in texts] == [1, 1, 0, 0]
    assert [count_matches(instructor, text) for text in texts] == [1, 1, 1, 1]


def test_instructor_page_adds_by_student_id_and_rejects_ambiguous_name(course, instructor, students):
    team, client = management.create_team(instructor, course, "Naga"), create_client(instructor)
    course.memberships.filter(user=students[0]).update(nickname="65001", name="Real Name 1")
    path = f"/courses/{course.slug}/teams/{team.pk}/"

    assert "Several students" in client.post(path, {"step": "add", "student": "Real Name 1"}).text
    client.post(path, {"step": "add", "student": "65001"})

    assert get_member_users(team) == {students[1]}
    assert "cannot be deleted" in client.post(path, {"step": "delete"}, follow=True).text


def test_list_query_counts_do_not_grow(course, instructor):
    client = create_client(instructor)

    def count_queries(team_names):
        assign_named_teams(course, {add_member(course): name for name in [*team_names, *team_names, ""]})
        with CaptureQueriesContext(connection) as queries:
            for path in f"/courses/{course.slug}/teams/", f"/api/v1/courses/{course.slug}/teams":
                assert client.get(path).status_code == 200
        return len(queries)

    count_queries("A")
    assert count_queries("B") == count_queries("CDEFG")
