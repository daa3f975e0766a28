"""What happens to a team's bots when its members change."""

import pytest
from django.utils import timezone

from maklum_arena.accounts.services.management import ban_user, delete_account
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Bot, Team
from maklum_arena.teams.services.formation import form_team, join_team, leave_team
from maklum_arena.teams.services.management import add_member, delete_team, rename_team
from maklum_arena.teams.services.members import assign_named_teams
from tests.arena.bots.course_helpers import create_submission, upload_ready_version
from tests.arena.factories import create_client
from tests.arena.teams.factories import form_test_team, get_code


@pytest.fixture
def team(course, students):
    return form_test_team(course, "Naga", *students[:2])


@pytest.fixture
def version(course, students, team):
    return upload_ready_version(students[0], "shared", course)


def get_source_status(user, version):
    return create_client(user).get(f"/api/v1/versions/{version.pk}/source").status_code


def test_leaver_loses_the_bot_and_cannot_return_with_the_old_code(course, students, team, version):
    old_code = get_code(team)

    leave_team(students[0], course)

    assert [get_source_status(user, version) for user in students[:2]] == [403, 200]
    assert Bot.objects.get(team=team).owner == students[1]
    with pytest.raises(ServiceError, match="No team has"):
        join_team(students[0], course, old_code)


def test_emptied_team_stays_visible_to_staff_and_cannot_be_taken_over(course, instructor, students, team, version):
    submission = create_submission(course, version, *students[:2])
    for user in students[:2]:
        leave_team(user, course)
    member = course.memberships.get(user=students[2])

    with pytest.raises(ServiceError, match="No team has"):
        join_team(students[2], course, get_code(team))
    with pytest.raises(ServiceError, match="already looks like"):
        form_team(students[2], course, "Naga")
    with pytest.raises(ServiceError, match="cannot be deleted"):
        delete_team(instructor, team)
    assign_named_teams(course, {member: "Naga"})

    assert member.team != team
    assert Bot.objects.get(team=team).owner_name == Team.objects.get(pk=team.pk).name == f"Naga (#{team.pk})"
    assert [get_source_status(user, version) for user in (students[2], instructor)] == [403, 200]
    page = create_client(instructor).get(f"/courses/{course.slug}/teams/{team.pk}/").text
    assert version.bot.get_absolute_url() in page
    assert submission.get_absolute_url() in page

    add_member(instructor, team, member.pk)
    assert get_source_status(students[2], version) == 200


def test_code_of_a_team_whose_members_were_dropped_is_invalid(course, students, team, version):
    team.members.update(dropped_at=timezone.now())

    with pytest.raises(ServiceError, match="No team has"):
        join_team(students[2], course, get_code(team))


@pytest.mark.parametrize("remove_account", [ban_user, delete_account])
@pytest.mark.parametrize("is_teammate_claimed", [True, False])
def test_bot_survives_removal_of_its_owner(instructor, students, team, version, remove_account, is_teammate_claimed):
    if not is_teammate_claimed:
        team.members.filter(user=students[1]).update(user=None)

    remove_account(students[0])

    bot = Bot.objects.get(team=team)
    assert bot.owner == (students[1] if is_teammate_claimed else instructor)
    assert (bot.name, bot.playing, bot.owner_name) == ("shared", version, "Naga")
    assert get_source_status(bot.owner, version) == 200


def test_ban_of_the_sole_member_takes_the_bot_off_the_ladder(course, students, team, version):
    leave_team(students[1], course)

    ban_user(students[0])

    assert Bot.objects.get(team=team).playing is None


def test_rename_updates_the_owner_name_of_bots(students, team, version):
    rename_team(students[1], team, "Garuda")

    assert Bot.objects.get(team=team).owner_name == "Garuda"
