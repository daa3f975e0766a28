"""Factories for courses and their members."""

from django.utils.text import slugify

from maklum_arena.models import Course, Membership, Team
from tests.arena.factories import create_user


def create_course(name="AI 101", instructor=None, **fields):
    """A course whose instructor is no site staff."""
    course = Course.objects.create(name=name, slug=slugify(name), **fields)
    add_member(course, instructor or create_user(f"{course.slug}-instructor"), role="instructor")
    return course


def get_instructor(course):
    return course.memberships.filter(role="instructor").earliest("pk").user


def add_member(course, user=None, *, team=None, **fields):
    """A student unless `role` is given, and unclaimed unless `user` is. `team` is a team's name."""
    team = team and Team.objects.get_or_create(course=course, name=team)[0]
    membership = Membership.objects.create(course=course, user=user, team=team, **fields)
    if user:
        user.clear_membership_cache()
    return membership
