import csv
import io
import re
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Bot, Match, Tournament
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_engine.tournament.state import Format
from tests.arena.factories import create_client
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    start_test_tournament,
)
from tests.arena.tournaments.results import finish_tournament

NEXT_YEAR = datetime.now(UTC).year + 1
FORM = {
    "name": "ชิงแชมป์",
    "format": "swiss",
    "rules": "maklum",
    "clock": "1+0.02",
    "pairs": 4,
    "starts": "mixed",
    "scoring": "pairs",
    "admission": "open",
    "entries_per_user": 1,
    "time_zone": "Asia/Bangkok",
}
TABS = ["", "rounds/", "chart/", "details/", "projector/", "standings.csv"]


def test_form_parses_times_in_the_selected_zone_and_adds_versions_by_name(staff):
    [version] = create_versions(1)
    form = {
        "deadline": f"{NEXT_YEAR}-01-01T09:00",
        "bots": [get_house_version("random").pk],
        "others": "house/greedy\r\n",
    }
    form["others"] += f"{version.bot.owner}/greedy v1"
    assert create_client(staff).post("/tournaments/new/", FORM | form).url == "/tournaments/tournament/"
    tournament = Tournament.objects.get()
    assert tournament.deadline == datetime(NEXT_YEAR, 1, 1, 2, 0, 59, 999_999, tzinfo=UTC)
    assert tournament.entries.count() == 3
    assert f'value="{NEXT_YEAR}-01-01T09:00"' in create_client(staff).get("/tournaments/tournament/manage/").text


@pytest.mark.parametrize(
    ("fields", "expected_error"),
    [
        ({"deadline": "2001-01-01T09:00"}, "deadline must be in the future, but is 2001-01-01 09:00:59+07:00"),
        ({"deadline": f"{NEXT_YEAR}-01-02T09:00", "starts_at": f"{NEXT_YEAR}-01-01T09:00"}, "cannot start before"),
        ({"others": "house/nobody"}, "No ready version is called house/nobody"),
        ({"deadline": "9999-12-31T23:59", "time_zone": "America/Lima"}, "ten years away"),
        ({"clock": "fast"}, "Give seconds"),
        ({"pairs": 0}, "greater than or equal to 1"),
        ({"time_zone": "../etc"}, "valid choice"),
    ],
)
def test_form_reports_validation_errors(staff, fields, expected_error):
    assert expected_error in create_client(staff).post("/tournaments/new/", FORM | fields).text
    assert not Tournament.objects.exists()


def test_form_estimates_game_count_and_duration(staff):
    estimate = create_client(staff).post("/tournaments/estimate/", FORM | {"name": "", "expected": 300}).text
    assert "13,200" in estimate
    assert "About 11.0 h if" in estimate


def test_management_page_runs_and_audits_each_action(staff):
    tournament, client = create_test_tournament(staff, "swiss", create_versions(5)), create_client(staff)
    [late_version] = create_versions(1)
    actions = {
        "extend": {"deadline": f"{NEXT_YEAR}-01-01T09:00"},
        "start": {},
        "pause": {},
        "add": {"versions": f"{late_version.bot.owner}/greedy"},
        "disqualify": {"entry": tournament.entries.earliest("pk").pk},
        "replay": {"round": 1},
        "resume": {},
        "hide": {},
        "show": {},
        "cancel": {},
    }
    for action, fields in actions.items():
        data = {f"{action}-{name}": value for name, value in (fields | {"reason": "Why not"}).items()}
        response = client.post("/tournaments/final/manage/", data | {"step": action})
        if action in ("disqualify", "replay", "show"):
            data["confirmed"] = re.search(r'name="confirmed" value="(\w+)"', response.text)[1]
            response = client.post("/tournaments/final/manage/", data | {"step": action})
        assert response.status_code == 302
    audited_actions = [event.action for event in tournament.audit.order_by("pk")[6:]]
    assert audited_actions == [{"add": "admit", "show": "reveal"}.get(action, action) for action in actions]


@pytest.mark.parametrize("format", Format)
def test_chart_links_to_every_match(staff, play_tournaments, client, format):
    start_test_tournament(staff, format, 6)
    play_tournaments()
    linked_ids = set(map(int, re.findall(r'href="/matches/(\d+)/"', client.get("/tournaments/final/chart/").text)))
    assert linked_ids == set(Match.objects.values_list("pk", flat=True))


def test_large_bracket_parts_link_to_each_match_once(staff, play_tournaments, client):
    start_test_tournament(staff, "double-knockout", 35)
    play_tournaments()
    parts = "".join(client.get(f"/tournaments/final/chart/?part={part}").text for part in range(3))
    linked_ids = sorted(map(int, re.findall(r'href="/matches/(\d+)/"', parts)))
    assert linked_ids == sorted(Match.objects.values_list("pk", flat=True))


def test_names_are_escaped_in_pages_and_csv(staff, client):
    names, versions = ['"><script>', "=cmd()", "หมากหลุม"], create_versions(3)
    for version, name in zip(versions, names, strict=True):
        Bot.objects.filter(pk=version.bot_id).update(name=name)
    tournament = create_test_tournament(staff, "round-robin", versions)
    start_tournament(staff, tournament)
    finish_tournament(tournament)
    for tab in TABS[:-1]:
        response = client.get(f"/tournaments/final/{tab}")
        assert response.status_code == 200
        assert names[0] not in response.text
        assert "&quot;&gt;&lt;script&gt;" in response.text, tab
    content = client.get("/tournaments/final/standings.csv").content
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert {row["bot"] for row in rows} == {'"><script>', "'=cmd()", "หมากหลุม"}
    assert sum(float(row["points"]) for row in rows) == 3


@pytest.mark.parametrize("format", Format)
def test_pages_render_without_entries_and_with_invalid_query_parameters(staff, client, format):
    create_test_tournament(staff, format)
    invalid_query = "?page=x&round=99999999999&part=²&across=-1"
    assert {client.get(f"/tournaments/final/{tab}{invalid_query}").status_code for tab in TABS} == {200}


@pytest.mark.parametrize("format", Format)
def test_query_count_is_independent_of_entrant_count(staff, play_tournaments, client, format):
    def count_queries(entrant_count):
        slug = start_test_tournament(staff, format, entrant_count).slug
        play_tournaments()
        paths = [f"/tournaments/{slug}/{tab}" for tab in TABS] + ["/tournaments/", "/api/v1/tournaments"]
        paths += [f"/api/v1/tournaments/{slug}{endpoint}" for endpoint in ("", "/tables", "/audit")]
        with CaptureQueriesContext(connection) as captured:
            assert {client.get(path).status_code for path in paths} == {200}
        return len(captured)

    assert count_queries(3) == count_queries(9)
