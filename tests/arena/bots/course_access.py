"""Who may request the pages, endpoints and downloads of a course's bots, versions and matches."""

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.challenges.services import create_challenge
from maklum_arena.ladders.services.course_ladders import create_course_ladder, get_course_ladder
from maklum_arena.models import Comparison, Match
from tests.arena.bots.course_helpers import finish_match, finish_queued_matches, upload_ready_version
from tests.arena.factories import create_source_file
from tests.arena.sample_course import COURSE_STAFF, MEMBERS, ROLES, TEAM, CourseCase
from tests.samples import GREEDY

SOURCE, LOG = "team-source-secret", "team-log-secret"
OPPONENT_SOURCE, OPPONENT_LOG = "opponent-source-secret", "opponent-log-secret"
TEAM_EDITORS = TEAM - {"assistant"}
INSTRUCTOR = {"instructor"}
USERS = set(ROLES) - {"visitor"}


def add_samples(sample, run_pending_jobs):
    course, users = sample.course, sample.users
    ladder = get_course_ladder(course) or create_course_ladder(course)
    code = f"# {SOURCE}\nimport sys\nprint('team-log' + '-secret', file=sys.stderr)\n{GREEDY}"
    version = upload_version(users["author"], "teambot", create_source_file(code), course)[0]
    run_pending_jobs()
    version.refresh_from_db()
    held_version = upload_ready_version(users["teammate"], "teambot", course, hold=True)
    rival = upload_ready_version(users["classmate"], "rivalbot", course)
    hidden = upload_ready_version(users["instructor"], "hiddenbot", course, code=f"# {OPPONENT_SOURCE}\n{GREEDY}")
    finish_queued_matches()
    match = finish_match(create_challenge(users["author"], version, rival, 1, ladder), logs=(LOG, ""))
    private_match = finish_match(create_challenge(users["author"], held_version, rival, 1, ladder), logs=(LOG, ""))
    staff_match = finish_match(create_challenge(users["instructor"], version, hidden, 1, ladder), (LOG, OPPONENT_LOG))
    assert staff_match.audience == Match.Audience.STAFF

    sample.names |= {
        "course_ladder": ladder.slug,
        "team_bot": version.bot_id,
        "team_version": version.pk,
        "team_held_version": held_version.pk,
        "team_trial": version.trial_id,
        "team_comparison": Comparison.objects.create(version=held_version, baseline=version, running=False).pk,
        "rival_version": rival.pk,
        "hidden_bot": hidden.bot_id,
        "hidden_version": hidden.pk,
        "course_match": match.pk,
        "team_match": private_match.pk,
        "staff_match": staff_match.pk,
    }
    sample.secrets |= {"teambot": MEMBERS, "rivalbot": MEMBERS, SOURCE: TEAM, LOG: TEAM, held_version.sha256: TEAM}
    sample.secrets |= dict.fromkeys(["hiddenbot", OPPONENT_SOURCE, OPPONENT_LOG], COURSE_STAFF)


def build_read_case(path, roles=MEMBERS, *texts):
    """A route that needs no login, so that everyone who may not see the object gets 404."""
    return CourseCase(f"GET {path}", roles, denied_status=404, statuses={"visitor": 404}, expected_texts=texts)


def build_match_cases(name, roles):
    page, endpoint = f"/matches/{{{name}}}", f"/api/v1/matches/{{{name}}}"
    return [
        build_read_case(f"{page}/", roles, "teambot"),
        build_read_case(f"{page}/games/1/", roles, LOG),
        CourseCase(f"GET {endpoint}/logs", roles, denied_status=404, expected_texts=(LOG,)),
    ]


def build_upload(sample):
    return {"name": "teambot", "file": create_source_file(), "course": sample.course.slug}


CASES = [
    CourseCase("GET /courses/{course}/bots/", MEMBERS, expected_texts=("Fullname teammate", "0679001", "hiddenbot")),
    CourseCase("GET /api/v1/courses/{course}/bots", MEMBERS, expected_texts=("Fullname teammate", "hiddenbot")),
    CourseCase("GET /upload/?course={course}", MEMBERS, expected_texts=("hiddenbot",)),
    CourseCase("POST /upload/", MEMBERS, 302, build_upload),
    CourseCase("POST /api/v1/bots/teambot/versions", MEMBERS, 201, build_upload),
    # Bots and versions
    build_read_case("/bots/{team_bot}/", MEMBERS, "Secret Team", "Fullname author", "nickname-classmate"),
    build_read_case("/versions/{team_held_version}/"),
    build_read_case("/api/v1/bots/{team_bot}", MEMBERS, "Secret Team"),
    build_read_case("/api/v1/bots/{team_bot}/history"),
    build_read_case("/api/v1/bots/{team_bot}/lost-games"),
    build_read_case("/api/v1/versions?bot={team_bot}"),
    build_read_case("/api/v1/versions/{team_held_version}", MEMBERS, "Secret Team"),
    build_read_case("/api/v1/versions/{team_version}/opponents"),
    CourseCase("GET /api/v1/bots/{team_bot}/activity", {"author", "teammate"}),
    CourseCase("GET /versions/{team_version}/source/", TEAM, expected_texts=(SOURCE,)),
    CourseCase("GET /api/v1/versions/{team_version}/files", TEAM, expected_texts=("bot.py",)),
    CourseCase("GET /api/v1/versions/{team_version}/source", TEAM, expected_texts=(SOURCE,)),
    CourseCase("GET /bots/{team_bot}/settings/", TEAM_EDITORS),
    CourseCase("POST /bots/{team_bot}/retire/", TEAM_EDITORS, 302),
    CourseCase("POST /bots/{team_bot}/delete/", TEAM_EDITORS, 302),
    CourseCase("POST /versions/{team_held_version}/choose/", TEAM_EDITORS, 302),
    CourseCase("POST /bots/{team_bot}/restore/", INSTRUCTOR, 302),
    CourseCase("POST /versions/{team_version}/retry/", INSTRUCTOR, 302),
    CourseCase("POST /api/v1/versions/{team_version}/cancel-trial", INSTRUCTOR, 400),
    CourseCase("PATCH /api/v1/bots/{team_bot}", TEAM_EDITORS, body={"name": "renamed"}),
    # An instructor's private opponent
    build_read_case("/bots/{hidden_bot}/", COURSE_STAFF, "hiddenbot"),
    build_read_case("/api/v1/versions/{hidden_version}", COURSE_STAFF, "hiddenbot"),
    CourseCase("GET /versions/{hidden_version}/challenge/", COURSE_STAFF, denied_status=404),
    CourseCase(
        "GET /versions/{hidden_version}/source/", COURSE_STAFF, denied_status=404, expected_texts=(OPPONENT_SOURCE,)
    ),
    CourseCase(
        "POST /api/v1/versions/{hidden_version}/choose", INSTRUCTOR, denied_status=404, statuses={"assistant": 403}
    ),
    # Challenges and private tests
    CourseCase("GET /versions/{rival_version}/challenge/", MEMBERS, expected_texts=("nickname-classmate",)),
    CourseCase("POST /api/v1/matches", TEAM, 201, {"versions": ["{team_version}", "{rival_version}"]}),
    CourseCase("POST /versions/{team_held_version}/compare/", TEAM_EDITORS, 302),
    CourseCase("GET /comparisons/{team_comparison}/", TEAM),
    CourseCase("GET /api/v1/comparisons/{team_comparison}", TEAM),
    CourseCase("GET /api/v1/comparisons?version={team_held_version}", TEAM),
    CourseCase("POST /api/v1/comparisons/{team_comparison}/stop", TEAM_EDITORS),
    # Matches
    *build_match_cases("course_match", MEMBERS),
    *build_match_cases("team_match", TEAM),
    *build_match_cases("staff_match", COURSE_STAFF),
    build_read_case("/matches/{team_trial}/games/1/", TEAM, LOG),
    build_read_case("/matches/{course_match}/download/"),
    build_read_case("/matches/{course_match}/games/1/download/"),
    build_read_case("/matches/{course_match}/games/1/analysis/"),
    build_read_case("/matches/{course_match}/games/1/embed/", set()),
    build_read_case("/api/v1/matches/{course_match}"),
    build_read_case("/api/v1/matches/{course_match}/record"),
    build_read_case("/api/v1/matches/{course_match}/games/1/analysis"),
    build_read_case("/api/v1/matches?course={course}", MEMBERS, "hiddenbot"),
    build_read_case("/api/v1/games?course={course}", MEMBERS, "hiddenbot"),
    build_read_case("/api/v1/games?version={team_version}&cursor=0", MEMBERS, "rivalbot"),
    # Lists that anyone may request
    CourseCase("GET /api/v1/matches?bot={team_bot}", set(ROLES), expected_texts=("hiddenbot",)),
    CourseCase("GET /api/v1/bots?owner=account-classmate", set(ROLES)),
    CourseCase("GET /upload/", USERS),
]
