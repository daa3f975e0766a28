"""The play API and the query string of the play page."""

import pytest

from maklum_engine.games import Game
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.record import check_game
from maklum_engine.rules import RULESETS, TRADITIONAL_START
from tests.arena.factories import store_house_match
from tests.arena.replays.page_data import read_script_data

pytestmark = pytest.mark.usefixtures("site")


def post_choice(client, **payload):
    return client.post("/api/v1/play", {"bot": "greedy", **payload}, content_type="application/json")


@pytest.mark.parametrize(("rules", "seat"), [("maklum", "south"), ("masters", "north"), ("sungka", "north")])
def test_api_plays_whole_game_one_choice_per_request(client, rules, seat):
    choices, state = [], {"over": False, "pits": [1]}
    while not state["over"]:
        pit = max(state["pits"], default=None)
        state = post_choice(client, rules=rules, seat=seat, choices=choices, pit=pit, seed=1).json()
        assert state["choice"]["pits"][seat == "north"] == (pit or 0)
        choices.append(state["choice"]["name"])
    check_game(Game(1, 0, TRADITIONAL_START, tuple(choices), tuple(state["stores"])), RULESETS[rules])
    assert post_choice(client, rules=rules, choices=choices).json() == {"detail": "This game is over."}


@pytest.mark.parametrize("bot", HOUSE_BOTS)
def test_simultaneous_bot_choice_is_independent_of_user_pit(client, bot):
    bot_pits = {post_choice(client, bot=bot, pit=pit, seed=5).json()["choice"]["pits"][1] for pit in (1, 3, 7)}
    assert len(bot_pits) == 1


@pytest.mark.parametrize(
    ("payload", "status", "expected_message"),
    [
        ({"bot": "nobody", "pit": 1}, 400, "The house bots are random"),
        ({"rules": "chess", "pit": 1}, 400, "Enter one of maklum"),
        ({"start": [49, 0, 0, 0, 0, 0, 0], "pit": 1}, 400, "49 seeds"),
        ({"start": [10**12] * 7, "pit": 1}, 400, "49 seeds"),
        ({"choices": ["1/1", "S1"]}, 400, "Choice 2"),
        ({"choices": ["1/1"], "pit": 1}, 400, "2, 3, 4, 5, 6, 7"),
        ({}, 400, "Choose one of these pits"),
        ({"rules": "maklum,race=0", "seat": "north", "pit": 1}, 400, "pit must be null"),
        ({"pit": 8}, 422, "pit"),
        ({"choices": ["S1"] * 1001}, 422, "choices"),
    ],
)
def test_invalid_payload_is_rejected_with_cause(client, payload, status, expected_message):
    response = post_choice(client, **payload)
    assert response.status_code == status
    assert expected_message in response.json()["detail"]


def test_rate_limit_counts_only_bot_choices(client, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"play": (2, 60)}
    assert [post_choice(client, pit=1).status_code for _ in range(3)] == [200, 200, 429]
    assert post_choice(client, rules="maklum,race=0", pit=1).status_code == 200


def test_simultaneous_choices_of_strong_bot_have_separate_rate_limit(client, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"play_secret": (1, 60)}
    assert [post_choice(client, bot="barge", pit=1).status_code for _ in range(2)] == [200, 429]
    assert post_choice(client, bot="greedy", pit=1).status_code == 200


def test_seat_defaults_to_next_chooser(client):
    game = store_house_match(pairs=2, seed=3).record.load_games()[2]
    choice_index = next(index for index, choice in enumerate(game.choices) if choice.startswith("N"))
    query = {"start": " ".join(map(str, game.start)), "choices": " ".join(game.choices[:choice_index])}
    data = read_script_data(client.get("/play/", query), "play-data")
    assert data["game"]["seat"] == "north"
    assert int(game.choices[choice_index][1]) in data["state"]["pits"]


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ("bot=nobody", "invalid value for: bot"),
        ("start=7+seven", "invalid value for: start"),
        ("start=7+7", "49 seeds"),
        ("rules=chess", "Enter one of maklum"),
        ("choices=<script>", "Choice 1"),
        ("choices=" + "S1+" * 1001, "at most 1000"),
    ],
    ids=range(6),
)
def test_invalid_query_string_is_rejected_with_cause(client, query, expected_message):
    response = client.get(f"/play/?{query}")
    assert response.status_code == 400
    assert expected_message in response.text


def test_api_lists_house_bots(client):
    assert [bot["name"] for bot in client.get("/api/v1/house-bots").json()["items"]] == list(HOUSE_BOTS)
