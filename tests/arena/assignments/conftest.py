import pytest

from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_user


@pytest.fixture
def course(site):
    return create_course()


@pytest.fixture
def instructor(course):
    return get_instructor(course)


@pytest.fixture
def add_student(course):
    def add_student(name, **fields):
        return add_member(course, create_user(name), student_id=f"id-{name}", **fields)

    return add_student


@pytest.fixture
def student(add_student):
    return add_student("ann")
