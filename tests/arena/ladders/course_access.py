"""Who may request a course's ladder. Its bots and matches are the samples of `bots.course_access`."""

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.ladders.services.course_ladders import get_course_ladder
from maklum_arena.ladders.services.ratings import refit_ladder
from maklum_engine.house.roster import ANCHOR
from tests.arena.bots.course_access import build_read_case
from tests.arena.sample_course import MEMBERS, ROLES, CourseCase


def add_samples(sample, run_pending_jobs):
    ladder, anchor = get_course_ladder(sample.course), get_house_version(ANCHOR)
    refit_ladder(ladder)
    sample.names |= {"anchor_bot": anchor.bot_id, "anchor_version": anchor.pk}
    # Not the bare slug, which an error page repeats from the request's URL.
    sample.secrets[f'"ladder": "{ladder.slug}"'] = MEMBERS


CASES = [
    CourseCase("GET /courses/{course}/rankings/", MEMBERS, expected_texts=("Secret Team", "Fullname classmate")),
    CourseCase("GET /api/v1/courses/{course}/ladders", MEMBERS),
    CourseCase("PATCH /api/v1/courses/{course}/ladder", {"instructor"}, body={"is_open": False}),
    CourseCase("GET /rankings/{course_ladder}/", MEMBERS, statuses={"visitor": 404}, expected_texts=("teambot",)),
    build_read_case("/api/v1/ladders/{course_ladder}/standings", MEMBERS, "nickname-classmate"),
    build_read_case("/api/v1/matches?ladder={course_ladder}", MEMBERS, "teambot"),
    build_read_case("/api/v1/games?ladder={course_ladder}", MEMBERS, "teambot"),
    # A house bot is public, and also plays on the course's ladder.
    CourseCase("GET /bots/{anchor_bot}/", set(ROLES), expected_texts=("teambot",)),
    CourseCase("GET /api/v1/versions/{anchor_version}", set(ROLES)),
    build_read_case("/bots/{anchor_bot}/?ladder={course_ladder}", MEMBERS, "rivalbot"),
    build_read_case("/api/v1/bots/{anchor_bot}/history?ladder={course_ladder}"),
    build_read_case("/api/v1/bots/{anchor_bot}/lost-games?ladder={course_ladder}"),
    build_read_case("/api/v1/versions/{anchor_version}/opponents?ladder={course_ladder}", MEMBERS, "teambot"),
]
