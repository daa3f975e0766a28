import pytest

from tests.arena.factories import create_user


@pytest.fixture
def author(site):
    return create_user()


@pytest.fixture
def staff(site):
    return create_user("staff", admin=True)
