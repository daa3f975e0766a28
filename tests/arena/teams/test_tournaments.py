"""Tournaments of a course, entered by students and teams."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Course, Entry, Match, Rating, Tournament, User
from maklum_arena.teams.services.formation import join_team, leave_team
from maklum_arena.teams.services.management import rename_team
from maklum_arena.tournaments.final_ranks import get_final_ranks
from maklum_arena.tournaments.services.corrections import disqualify_entry
from maklum_arena.tournaments.services.entries import add_entries, enter_tournament, remove_entry
from maklum_arena.tournaments.services.management import close_course_tournaments
from maklum_arena.tournaments.services.timing import reschedule_tournament, start_tournament
from maklum_arena.tournaments.services.visibility import hide_results, reveal_results
from tests.arena.bots.course_helpers import upload_ready_version
from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_client, create_user
from tests.arena.teams.factories import form_test_team, get_code
from tests.arena.tournaments.factories import (
    create_test_tournament,
    download_verified_record,
    expire_deadline,
    finish_tournament,
    load_snapshot,
)


@pytest.fixture
def tournament(course, instructor):
    return create_test_tournament(instructor, course=course)


@pytest.fixture
def team(course, students):
    return form_test_team(course, "Naga", *students[:2])


def enter_new_bot(user, tournament, name="mine"):
    return enter_tournament(user, tournament, upload_ready_version(user, name, tournament.course).bot)


def get_entry_users(entry):
    return {member.user for member in entry.members.all()}


def test_team_enters_once_and_any_member_changes_or_withdraws(course, students, team, tournament):
    entry, client = enter_new_bot(students[0], tournament), create_client(students[1])
    other_version = upload_ready_version(students[1], "second", course)
    endpoint = f"/api/v1/tournaments/{tournament.slug}/entries"

    response = client.post(endpoint, {"bot": other_version.bot_id}, "application/json")
    assert "used all your entries" in response.json()["detail"]
    assert entry.get_absolute_url() in client.get(tournament.get_absolute_url()).text
    response = client.post(f"{tournament.get_absolute_url()}enter/", {"choice": f"bot-{other_version.bot_id}"})
    assert response.url == entry.get_absolute_url()
    assert [(row["bot"], row["owner"]) for row in client.get(endpoint).json()["items"]] == [("second", "Naga")]
    assert client.delete(f"{endpoint}/{entry.pk}").status_code == 204


def test_personal_entry_counts_against_the_team_that_its_owner_forms(course, students, tournament):
    entry = enter_new_bot(students[0], tournament)
    form_test_team(course, "Naga", *students[:2])

    with pytest.raises(ServiceError, match="team's bots"):
        enter_tournament(students[0], tournament, entry.version.bot)
    with pytest.raises(ServiceError, match="used all your entries"):
        enter_new_bot(students[1], tournament)


def test_leaving_a_team_does_not_evade_its_removal(course, instructor, students, team, tournament):
    remove_entry(instructor, enter_new_bot(students[0], tournament), "copied")
    leave_team(students[1], course)

    with pytest.raises(ServiceError, match="Staff removed your entry"):
        enter_new_bot(students[1], tournament)


def test_bots_cannot_cross_a_course_boundary(course, students, tournament):
    admin, other_course = create_user("admin", admin=True), create_course("Other")
    add_member(other_course, students[0])
    course_version = upload_ready_version(students[0], "private", course)
    other_tournament = create_test_tournament(admin, course=other_course)

    for target, version in [
        (create_test_tournament(admin), course_version),
        (other_tournament, course_version),
        (tournament, upload_ready_version(students[0], "public")),
    ]:
        with pytest.raises(ServiceError, match="course"):
            enter_tournament(students[0], target, version.bot)
        with pytest.raises(ServiceError, match="course"):
            add_entries(admin, target, [version])

    client, body = create_client(get_instructor(other_course)), {"versions": [course_version.pk]}
    response = client.post(f"/api/v1/tournaments/{other_tournament.slug}/admit", body, "application/json")
    assert response.json()["detail"] == f"There is no version {course_version.pk}."
    data = {"step": "add", "add-versions": "nick0/private"}
    assert "No ready version" in client.post(f"{other_tournament.get_absolute_url()}manage/", data).text
    assert not Entry.objects.exists()


def test_course_tournament_is_absent_from_public_lists_and_slugs(instructor, tournament):
    for client in Client(), create_client(instructor):
        for path in "/", "/tournaments/", "/api/v1/tournaments":
            assert tournament.slug not in client.get(path).text

    client = create_client(create_user("outsider"))
    hidden, missing = (client.get(f"/api/v1/tournaments/{slug}") for slug in (tournament.slug, "missing"))
    assert (hidden.status_code, hidden.text) == (404, missing.text)
    assert create_test_tournament(create_user("admin", admin=True), name=tournament.name).slug == "final"


def test_entry_keeps_members_and_name_of_the_deadline(course, instructor, students, team, tournament):
    entry, solo_entry = enter_new_bot(students[0], tournament), enter_new_bot(students[3], tournament)
    expire_deadline(tournament)  # The scheduler has not frozen the entries yet.

    leave_team(students[1], course)
    join_team(students[2], course, get_code(team))
    rename_team(students[0], team, "Garuda")

    assert (get_entry_users(entry), get_entry_users(solo_entry)) == (set(students[:2]), {students[3]})
    assert [competitor.owner for competitor in load_snapshot(tournament).competitors] == ["Naga", "nick3"]
    rename_team(instructor, team, "Polite")
    assert load_snapshot(tournament).competitors[0].owner == "Polite"

    reschedule_tournament(instructor, tournament, timezone.now() + timedelta(days=1), None, "more time")
    start_tournament(instructor, tournament)
    assert get_entry_users(entry) == {students[0], students[2]}


def test_hidden_tournament_runs_to_verified_record_and_final_ranks(course, instructor, students, team, tournament):
    entries = [enter_new_bot(user, tournament) for user in students[1:]]
    hide_results(instructor, tournament)
    add_entries(instructor, tournament, [get_house_version("greedy")])
    start_tournament(instructor, tournament)
    assert get_final_ranks(tournament) is None
    finish_tournament(tournament)
    disqualify_entry(instructor, tournament, entries[2].pk, "private reason")
    matches = Match.objects.filter(kind="tournament")
    assert (tournament.status, get_final_ranks(tournament)) == ("finished", None)
    assert set(matches.values_list("audience", "course")) == {("staff", course.pk)}

    reveal_results(instructor, tournament)

    assert set(matches.values_list("audience", flat=True)) == {"course"}
    snapshot, members = load_snapshot(tournament), [course.memberships.get(user=user).pk for user in students]
    ranks = {snapshot.get_competitor(row.number).owner: row.rank for row in snapshot.standings}
    expected_ranks = {members[0]: ranks["Naga"], members[1]: ranks["Naga"], members[2]: ranks["nick2"]}
    assert get_final_ranks(tournament) == (expected_ranks, 4)
    record = str(download_verified_record(create_client(students[2]), tournament))
    assert entries[0].receipt in record
    assert not any(text in record for text in ("account", instructor.username, entries[0].version.sha256))


def test_joining_a_team_after_entering_gives_no_second_rank(course, instructor, students, tournament):
    team = form_test_team(course, "Naga", students[0])
    team_entry = enter_new_bot(students[0], tournament)
    enter_new_bot(students[1], tournament)
    join_team(students[1], course, get_code(team))
    start_tournament(instructor, tournament)
    finish_tournament(tournament)

    disqualify_entry(instructor, tournament, team_entry.pk, "copied")

    assert get_final_ranks(tournament) == ({}, 2)


def test_seeding_and_top_bots_use_the_course_ladder(course, instructor, students):
    versions = [upload_ready_version(user, "mine", course) for user in students[:3]]
    for rank, version in enumerate(reversed(versions), 1):
        fields = {"elo": 2000 - 100 * rank, "margin": 10, "pairs": 50, "rank": rank}
        Rating.objects.update_or_create(ladder=course.ladders.get(), version=version, defaults=fields)
    data = {"name": "Cup", "format": "knockout", "rules": "maklum", "clock": "1+0.02", "pairs": 1, "starts": "drawn"}
    data |= {"scoring": "pairs", "admission": "open", "entries_per_user": 1, "time_zone": "UTC"}
    data |= {"bots": [versions[0].pk], "top": 2}

    create_client(instructor).post(f"/courses/{course.slug}/tournaments/new/", data)
    tournament = course.tournaments.get()
    start_tournament(instructor, tournament)

    assert [competitor.owner for competitor in load_snapshot(tournament).competitors] == ["nick2", "nick1", "nick0"]


def test_archiving_refuses_running_tournaments_cancels_upcoming_ones_and_makes_all_read_only(course, instructor):
    versions = [get_house_version("greedy"), get_house_version("random")]
    started, upcoming = (create_test_tournament(instructor, versions=versions, course=course) for _index in range(2))
    start_tournament(instructor, started)
    with pytest.raises(ServiceError, match="in progress"):
        close_course_tournaments(instructor, course)
    finish_tournament(started)

    close_course_tournaments(instructor, course)
    Course.objects.update(archived_at=timezone.now())

    assert Tournament.objects.get(pk=upcoming.pk).status == "cancelled"
    client = create_client(instructor)
    for path, body in [
        (f"tournaments/{started.slug}/hide", {}),
        (f"tournaments/{started.slug}/rerun", {"round": 1, "reason": "again"}),
        ("tournaments", {"name": "New", "format": "swiss", "course": course.slug}),
    ]:
        assert "is archived" in client.post(f"/api/v1/{path}", body, "application/json").json()["detail"]
    assert "is archived" in client.post(f"{started.get_absolute_url()}manage/", {"step": "hide"}, follow=True).text
    assert client.get(f"{started.get_absolute_url()}record.json").status_code == 200


def test_query_counts_do_not_grow_with_entries_or_tournaments(course, instructor, tournament):
    client, url = create_client(instructor), tournament.get_absolute_url()
    paths = [url, f"{url}details/", f"/courses/{course.slug}/tournaments/", f"/api/v1{url}entries"]
    paths += [f"/api/v1{url}audit", f"/api/v1/tournaments?course={course.slug}"]

    def count_queries(names):
        for name in names:
            user = add_member(course, User.objects.create(username=name), team=name).user
            enter_tournament(instructor, tournament, upload_ready_version(user, "mine", course).bot)
            create_test_tournament(instructor, course=course)
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(path).status_code for path in paths} == {200}
        return len(queries)

    count_queries("a")
    assert count_queries("b") == count_queries("cde")
