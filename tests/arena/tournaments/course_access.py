"""Who may request the pages, endpoints and downloads of a course's tournaments."""

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Job, Version
from maklum_arena.tournaments.services.corrections import disqualify_entry
from maklum_arena.tournaments.services.entries import enter_tournament, remove_entry
from maklum_arena.tournaments.services.management import pause_tournament
from maklum_arena.tournaments.services.presentations import start_presentation
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.bots.course_access import build_read_case
from tests.arena.sample_course import COURSE_STAFF, MEMBERS, ROLES, TEAM, CourseCase
from tests.arena.tournaments.factories import create_test_tournament, finish_tournament

REASON = "private-team-reason"
INSTRUCTOR = {"instructor"}
EDITORS = TEAM - {"assistant"}


def add_samples(sample, run_pending_jobs):
    instructor = sample.users["instructor"]
    team_version, rival = (Version.objects.get(pk=sample.names[name]) for name in ("team_version", "rival_version"))
    tournaments = {}
    for name in "upcoming", "running", "paused", "finished", "hidden":
        fields = {"name": f"Secret Cup {name}", "course": sample.course, "hidden": name == "hidden"}
        tournaments[name] = tournament = create_test_tournament(instructor, "swiss", [rival], **fields)
        entry = enter_tournament(sample.users["author"], tournament, team_version.bot)
        sample.names |= {f"{name}_cup": tournament.slug, f"{name}_entry": entry.pk}
        if name != "upcoming":
            start_tournament(instructor, tournament)
        if name in ("finished", "hidden"):
            finish_tournament(tournament)
    # Otherwise a later feature's `run_pending_jobs` would play it to the end.
    Job.objects.filter(match__table__tournament=tournaments["running"]).delete()
    start_presentation(instructor, tournaments["hidden"], 1, is_paused=True)
    pause_tournament(instructor, tournaments["paused"], "break")
    disqualify_entry(instructor, tournaments["finished"], sample.names["finished_entry"], REASON)
    removed_entry = tournaments["upcoming"].entries.get(version=rival)
    remove_entry(instructor, removed_entry, "late")
    coded = create_test_tournament(instructor, course=sample.course, admission="code", versions=[rival, team_version])

    sample.names |= {"removed_entry": removed_entry.pk, "coded_cup": coded.slug}
    sample.names["house_version"] = get_house_version("greedy").pk
    sample.secrets |= {"Secret Cup": MEMBERS, REASON: TEAM, coded.join_code: COURSE_STAFF, team_version.sha256: TEAM}
    sample.secrets |= {coded.hash_salt: set(), "account-instructor": COURSE_STAFF}


def build_command_case(tournament, command, status=200, **body):
    return CourseCase(f"POST /api/v1/tournaments/{{{tournament}_cup}}/{command}", INSTRUCTOR, status, body)


PAGE, ENDPOINT = "/tournaments/{upcoming_cup}", "/api/v1/tournaments/{upcoming_cup}"
CASES = [
    CourseCase("GET /courses/{course}/tournaments/", MEMBERS, expected_texts=("Secret Cup",)),
    CourseCase("GET /courses/{course}/tournaments/new/", INSTRUCTOR, expected_texts=("Secret Team/teambot",)),
    CourseCase("POST /courses/{course}/tournaments/estimate/", INSTRUCTOR),
    CourseCase("GET /tournaments/", set(ROLES)),
    build_read_case("/tournaments/{coded_cup}/", MEMBERS, "Fullname teammate"),
    build_read_case("/tournaments/{finished_cup}/", MEMBERS, "Fullname teammate", "Secret Team"),
    build_read_case("/tournaments/{finished_cup}/details/", MEMBERS, REASON),
    *(
        build_read_case(f"/tournaments/{{finished_cup}}/{path}", MEMBERS, "Secret Team")
        for path in ("rounds/", "chart/", "projector/", "standings.csv", "record.json")
    ),
    build_read_case("/tournaments/{hidden_cup}/projector/", MEMBERS, "Secret Team", "Starting position"),
    build_read_case("/tournaments/{hidden_cup}/record.json", COURSE_STAFF),
    CourseCase(f"GET {PAGE}/enter/", MEMBERS),
    CourseCase(f"GET {PAGE}/enter/?entry={{upcoming_entry}}", EDITORS),
    CourseCase(f"GET {PAGE}/entries/{{upcoming_entry}}/", TEAM),
    CourseCase(f"POST {PAGE}/entries/{{upcoming_entry}}/withdraw/", EDITORS, 302),
    CourseCase(f"GET {PAGE}/manage/", INSTRUCTOR),
    CourseCase("POST /tournaments/{hidden_cup}/reveal/", INSTRUCTOR, 302, {"round": "1"}),
    build_read_case("/api/v1/tournaments?course={course}", MEMBERS, "Secret Cup"),
    CourseCase("POST /api/v1/tournaments", INSTRUCTOR, 201, {"name": "New", "format": "swiss", "course": "{course}"}),
    build_read_case("/api/v1/tournaments/{coded_cup}"),
    build_read_case("/api/v1/tournaments/{finished_cup}/audit", MEMBERS, REASON),
    build_read_case("/api/v1/tournaments/{finished_cup}/events", MEMBERS),
    *(
        build_read_case(f"/api/v1/tournaments/{{finished_cup}}/{path}")
        for path in ("tables", "standings.csv", "record")
    ),
    CourseCase(f"GET {ENDPOINT}/entries", MEMBERS, expected_texts=("Secret Team",)),
    CourseCase(f"POST {ENDPOINT}/entries", EDITORS, 201, {"bot": "{team_bot}"}),
    CourseCase(f"GET {ENDPOINT}/entries/{{upcoming_entry}}", TEAM),
    CourseCase(f"DELETE {ENDPOINT}/entries/{{upcoming_entry}}", EDITORS, 204),
    build_command_case("coded", "start"),
    build_command_case("upcoming", "admit", 204, versions=["{house_version}"]),
    build_command_case("upcoming", "reinstate", 204, entry="{removed_entry}", reason="mistake"),
    build_command_case("upcoming", "extend", reason="more time"),
    build_command_case("upcoming", "swiss-rounds", swiss_rounds=1, reason="shorter"),
    build_command_case("running", "disqualify", entry="{running_entry}", dry_run=True),
    build_command_case("hidden", "rerun", round=1, reason="fault"),
    build_command_case("running", "pause", reason="break"),
    build_command_case("paused", "resume", reason="break"),
    build_command_case("running", "cancel", reason="mistake"),
    build_command_case("finished", "hide"),
    build_read_case("/api/v1/tournaments/{hidden_cup}/presentation", MEMBERS, "Secret Team"),
    build_command_case("hidden", "presentation/start", round=1),
    *(
        build_command_case("hidden", f"presentation/{command}", speed=2)
        for command in ("pause", "resume", "step", "back", "speed", "skip", "stop")
    ),
    build_command_case("hidden", "reveal", round=None),
]
