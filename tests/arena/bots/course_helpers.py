"""Creates course bots, matches and submissions without a worker."""

from dataclasses import replace
from types import SimpleNamespace

from django.utils import timezone

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.ladders.services.course_ladders import create_course_ladder
from maklum_arena.matches.services.lifecycle import store_result
from maklum_arena.models import Assignment, Job, Match, Submission, Version
from maklum_engine.games import Notes
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_source_file, create_user, pass_trials
from tests.samples import GREEDY


def upload_ready_version(user, name, course=None, *, code=GREEDY, hold=False):
    version = upload_version(user, name, create_source_file(code), course, hold=hold)[0]
    pass_trials(version)
    return Version.objects.get(pk=version.pk)


def finish_match(match, logs=("", "")):
    """Store the result of two house bots as that of `match`, with one log text for each side."""
    Job.objects.filter(match=match).delete()
    match = Match.objects.prefetch_sides().get(pk=match.pk)
    played = play_match(HOUSE_BOTS["random"].entrant, HOUSE_BOTS["greedy"].entrant, match.terms)
    notes = [Notes({0: text} if text else {}, {}) for text in logs]
    games = tuple(replace(game, notes=(notes[game.south], notes[1 - game.south])) for game in played.games)
    store_result(match, replace(played, games=games), 0.1)
    return match


def create_submission(course, version, *users):
    assignment = Assignment.objects.create(course=course, name="Homework", deadline=timezone.now())
    submission = Submission.objects.create(assignment=assignment, version=version, submitted_at=timezone.now())
    submission.members.set(course.memberships.filter(user__in=users))
    return submission


def build_small_course(name="AI 101"):
    """A course with a ladder, its staff, the teammates `ann` and `ben`, and `cat`, who has no team."""
    course = create_course(name)
    users = {role: create_user(f"{role}-{course.pk}") for role in ("ann", "ben", "cat", "assistant")}
    add_member(course, users["ann"], team="Herons", nickname="egret", name="Ann Real", student_id="101")
    add_member(course, users["ben"], team="Herons", nickname="stork", name="Ben Real", student_id="102")
    add_member(course, users["cat"], nickname="otter", name="Cat Real", student_id="103")
    add_member(course, users["assistant"], role="assistant")
    ladder = create_course_ladder(course)
    return SimpleNamespace(course=course, ladder=ladder, instructor=get_instructor(course), **users)


def update_member(course, user, **fields):
    course.memberships.filter(user=user).update(**fields)
    user.clear_membership_cache()


def finish_queued_matches():
    for match in Match.objects.filter(job__isnull=False):
        finish_match(match)
