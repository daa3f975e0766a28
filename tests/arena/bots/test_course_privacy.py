"""A course changes no public response, and its members cannot link a nickname to a username."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.challenges.services import create_challenge
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match
from maklum_arena.models import Match
from maklum_arena.scheduler.loop import refit_changed_ladders
from maklum_engine.house.roster import ANCHOR
from maklum_engine.terms import Terms
from tests.arena.bots.course_helpers import (
    build_small_course,
    create_submission,
    finish_match,
    finish_queued_matches,
    upload_ready_version,
)
from tests.arena.course_cases import COURSE_CASES
from tests.arena.course_factories import add_member
from tests.arena.factories import create_client, create_source_file, create_user
from tests.arena.test_access import CASES

pytestmark = pytest.mark.usefixtures("site")

PUBLIC_PATHS = """
    / /matches/ /rankings/ /rankings/?search=a /queue/ /people/student/ /people/house/
    /bots/{bot}/ /bots/{house_bot}/ /bots/{house_bot}/?opponent=otter /versions/{version}/ /versions/{house}/
    /api/v1/bots /api/v1/bots?owner=student /api/v1/bots?owner=otter /api/v1/bots/{house_bot}
    /api/v1/bots/{house_bot}/history /api/v1/bots/{house_bot}/lost-games /api/v1/bots/{bot}/lost-games
    /api/v1/versions/{house} /api/v1/versions?bot={house_bot} /api/v1/versions/{house}/opponents
    /api/v1/ladders /api/v1/ladders/maklum/standings /api/v1/queue
    /api/v1/matches /api/v1/matches?bot={bot} /api/v1/matches?version={house}
    /api/v1/games /api/v1/games?cursor=0 /api/v1/games?version={version}
""".split()  # noqa: SIM905
# CSRF tokens and form keys are random, and a rating chart ends at the present time.
VOLATILE_PATTERN = re.compile(rb'type="hidden" name="\w+" value="[\w-]{20,}"|"x": \[[^]]*\]')


def fetch_body(client, path):
    response = client.get(path)
    return response.status_code, VOLATILE_PATTERN.sub(b"", response.getvalue())


def test_course_activity_changes_no_byte_of_a_public_response():
    student, house = create_user("student"), get_house_version(ANCHOR)
    public_version = upload_ready_version(student, "open")
    finish_queued_matches()
    refit_changed_ladders()
    names = {"bot": public_version.bot_id, "version": public_version.pk, "house_bot": house.bot_id, "house": house.pk}
    clients = {"visitor": Client(), "outsider": create_client(create_user("outsider"))}

    def fetch_bodies():
        return {
            (role, path): fetch_body(client, path.format(**names))
            for role, client in clients.items()
            for path in PUBLIC_PATHS
        }

    initial_bodies = fetch_bodies()
    sample = build_small_course()
    add_member(sample.course, student)
    versions = [upload_ready_version(user, "tiger", sample.course) for user in (student, sample.cat)]
    create_challenge(student, *versions, 1, sample.ladder)
    create_challenge(student, public_version, versions[1], 1, sample.ladder)
    finish_queued_matches()
    submission = create_submission(sample.course, public_version, student)
    for kind in Match.Kind.GRADED, Match.Kind.PRACTICE:
        finish_match(create_match(kind, public_version, house, Terms(pairs=1), submission=submission))
    create_challenge(student, versions[0], house, 1, sample.ladder)  # Stays in the queue, as does the next trial.
    upload_version(student, "tiger", create_source_file(), sample.course)
    refit_changed_ladders()

    assert {status for status, _body in initial_bodies.values()} == {200}
    assert [key for key, body in fetch_bodies().items() if body != initial_bodies[key]] == []
    assert sample.ladder.ratings.filter(version=house).exists()
    assert sum(line["waiting"] for line in create_client(student).get("/api/v1/queue").json()["lines"]) == 2


def test_course_objects_are_indistinguishable_from_missing_ones():
    sample = build_small_course()
    version = upload_ready_version(sample.cat, "tiger", sample.course)
    client = create_client(create_user("outsider"))
    paths_by_id = {
        version.bot_id: ["bots/{}", "versions?bot={}", "matches?bot={}"],
        version.pk: ["versions/{}", "versions/{}/source", "comparisons?version={}", "games?version={}"],
        Match.objects.get(course=sample.course).pk: ["matches/{}", "matches/{}/logs"],
    }

    for pk, paths in paths_by_id.items():
        for path in paths:
            assert fetch_body(client, f"/api/v1/{path.format(pk)}") == fetch_body(
                client, f"/api/v1/{path.format(99999)}"
            )


def test_searches_match_nicknames_and_only_staff_can_search_by_real_name():
    sample = build_small_course()
    version = upload_ready_version(sample.cat, "tiger", sample.course)
    finish_queued_matches()
    refit_changed_ladders()
    classmate, assistant = create_client(sample.ann), create_client(sample.assistant)
    paths = [
        f"/api/v1/ladders/{sample.ladder.slug}/standings?search=",
        "/courses/ai-101/rankings/?search=",
        "/api/v1/courses/ai-101/bots?search=",
        f"/bots/{get_house_version(ANCHOR).bot_id}/?opponent=",
    ]

    for path in paths:
        queries = "otter", sample.cat.username, "Cat Real", "103"
        assert [query for query in queries if "tiger" in classmate.get(path + query).text] == ["otter"]
    assert all("tiger" in assistant.get(f"/courses/ai-101/bots/?search={query}").text for query in ("cat real", "103"))
    for path in f"/people/{sample.cat.username}/", f"/api/v1/bots?owner={sample.cat.username}":
        assert "tiger" not in classmate.get(path).text
    assert classmate.get(f"/api/v1/versions/{version.pk}").json()["sha256"] is None


def test_own_lists_include_the_teams_bots():
    sample = build_small_course()
    upload_ready_version(sample.ann, "tiger", sample.course)
    client = create_client(sample.ben)

    (bot,) = client.get("/api/v1/bots", {"owner": sample.ben.username}).json()["items"]

    assert (bot["name"], bot["owner"], bot["course"]) == ("tiger", "Herons", "ai-101")
    assert [state["ladder"] for state in bot["ladders"]] == [sample.ladder.slug]
    assert all(text in client.get(sample.ben.get_absolute_url()).text for text in ("tiger", "Herons", "AI 101"))


def test_every_get_route_of_a_bot_version_match_or_ladder_has_a_course_case():
    def get_routes(cases):
        paths = (re.sub(r"\{\w+\}", "1", case.path).partition("?")[0] for case in cases if case.method == "GET")
        return {resolve(path).route for path in paths}

    object_pattern = re.compile(r"(api/v1/)?(bots|versions|matches|comparisons|ladders|rankings)/<")

    assert set(filter(object_pattern.match, get_routes(CASES))) - get_routes(COURSE_CASES) == set()


def test_query_counts_of_course_lists_do_not_grow():
    sample = build_small_course()
    ladder_slug, house = sample.ladder.slug, get_house_version(ANCHOR)
    paths = [
        *(f"/courses/ai-101/{tab}/" for tab in ("bots", "rankings")),
        *(f"/api/v1/{path}" for path in ("courses/ai-101/bots", "matches?course=ai-101")),
        f"/api/v1/ladders/{ladder_slug}/standings",
        f"/api/v1/bots?owner={sample.ann.username}",
        sample.ann.get_absolute_url(),
        house.get_absolute_url(),
        f"/versions/{house.pk}/challenge/",
    ]
    clients = create_client(sample.ann), create_client(sample.instructor)

    def add_rows_and_count_queries(indexes):
        for index in indexes:
            student = create_user(f"student{index}")
            add_member(sample.course, student, team=f"team {index}" if index % 2 else None)
            for user in student, sample.ann, sample.instructor:
                upload_ready_version(user, f"bot {index}", sample.course)
        finish_queued_matches()
        refit_changed_ladders()
        counts = {}
        for client in clients:
            for path in paths:
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(path).status_code == 200
                counts[id(client), path] = len(queries)
        return counts

    initial_counts, final_counts = add_rows_and_count_queries(range(2)), add_rows_and_count_queries(range(2, 5))

    assert [key for key in initial_counts if final_counts[key] > initial_counts[key]] == []
