import pytest

from tests.arena.course_factories import create_course
from tests.arena.rosters.clients import RosterClient


@pytest.fixture
def course(db):
    return create_course()


@pytest.fixture
def roster(course):
    return RosterClient(course)
