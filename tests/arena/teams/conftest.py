import pytest

from maklum_arena.ladders.services.course_ladders import create_course_ladder
from maklum_arena.models import User
from tests.arena.course_factories import add_member, create_course, get_instructor


@pytest.fixture
def course(site):
    course = create_course(max_team_size=2)
    create_course_ladder(course)
    return course


@pytest.fixture
def instructor(course):
    return get_instructor(course)


@pytest.fixture
def students(course):
    users = [User.objects.create(username=f"account{index}") for index in range(4)]
    for index, user in enumerate(users):
        add_member(course, user, nickname=f"nick{index}", name=f"Real Name {index}", student_id=f"6500{index}")
    return users
