import pytest

from tests.arena.assignments.conftest import add_student, course, instructor  # noqa: F401
from tests.arena.assignments.factories import create_assignment
from tests.arena.factories import create_client


@pytest.fixture
def assignment(course):  # noqa: F811
    return create_assignment(course)


@pytest.fixture
def staff_client(instructor):  # noqa: F811
    return create_client(instructor)
