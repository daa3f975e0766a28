from datetime import timedelta

import pytest
from django.utils import timezone

from maklum_arena.models import Assignment
from tests.arena.course_factories import add_member, create_course
from tests.arena.editor.requests import get_run, post_run
from tests.arena.factories import create_client, create_user


@pytest.fixture
def author(site):
    return create_user()


@pytest.fixture
def client(author):
    return create_client(author)


@pytest.fixture
def assignment(author):
    """Open, in a course in which `author` is a student."""
    course = create_course()
    add_member(course, author, student_id="1", nickname="heron")
    deadline = timezone.now() + timedelta(days=1)
    return Assignment.objects.create(course=course, name="Minimax", deadline=deadline, rules="sungka", clock="2+0.05")


@pytest.fixture
def finish_run(client, run_pending_jobs):
    """A function that takes the arguments of `post_run`, and returns the finished run."""

    def finish_run(*arguments, **fields):
        response = post_run(client, *arguments, **fields)
        run_pending_jobs()
        run = get_run(client, response)
        assert run["status"] == "finished"
        return run

    return finish_run
