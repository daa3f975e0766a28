"""The JSON of replays and of the rules page's lessons."""

from dataclasses import replace

import pytest

from maklum_arena.replays.viewer.lessons import build_race_lesson, build_turn_lessons
from maklum_arena.replays.viewer.serializers import describe_result, serialize_replay
from maklum_engine import notation
from maklum_engine.games import Ending, Game, Notes
from maklum_engine.rules import RULESETS, TRADITIONAL_START, Ruleset
from maklum_engine.sowing import CHOOSER, HAND, NOBODY, NORTH, SOUTH
from maklum_engine.terms import Clock
from tests.engine.test_animation import VECTORS

MAKLUM = RULESETS["maklum"]
FORFEITED = Game(1, 1, TRADITIONAL_START, ("1/1", "2/3"), (98, 0), Ending.CRASH, NORTH)


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["rules"])
def test_each_position_includes_request_sent_to_bot(vector):
    game = Game(1, 0, tuple(vector["start"]), tuple(vector["choices"]), tuple(vector["stores"]))
    *turns, final_turns = serialize_replay(game, Ruleset.parse(vector["rules"]), Clock(), ["a", "b"])["turns"]
    assert [[turn["request"].rpartition(" ")[0] for turn in seat_turns] for seat_turns in turns] == vector["requests"]
    assert final_turns == []


def test_clocks_subtract_elapsed_time_and_add_increment():
    replay = serialize_replay(replace(FORFEITED, times=((100, 5), ())), MAKLUM, Clock(1000, 20), ["a", "b"])
    assert replay["clocks"] == [[1000, 920, 935], None]
    assert replay["turns"][1][0]["request"].endswith(" 920")


def test_final_log_of_offender_is_attached_to_final_position():
    game = replace(FORFEITED, notes=(Notes(), Notes({2: "final output"})))
    *_, final_turns = serialize_replay(game, MAKLUM, Clock(), ["a", "b"])["turns"]
    assert [(turn["seat"], turn["log"]) for turn in final_turns if "log" in turn] == [(NORTH, "final output")]


@pytest.mark.parametrize("ending", [ending for ending in Ending if ending != Ending.FINISHED])
def test_forfeit_description_names_offender_and_winner(ending):
    description = describe_result(replace(FORFEITED, ending=ending), ["winner", "offender"])
    assert description.startswith("offender ")
    assert "winner wins by forfeit" in description


def test_lesson_final_states_match_their_descriptions():
    outcomes = {}
    for lesson in [*build_turn_lessons(), build_race_lesson()]:
        state = lesson.state.copy()
        for choice in lesson.choices:
            notation.play_choice(state, MAKLUM.switches, choice)
        kinds = [beat[0] for choice in lesson.animation["choices"] for beat in choice["beats"]]
        outcomes[lesson.slug] = state[CHOOSER], state[7], kinds.count("relay"), state[HAND]
    assert outcomes.pop("race")[3] == 0
    assert outcomes == {
        "sowing": (NORTH, 1, 0, 0),
        "store": (SOUTH, 3, 0, 0),
        "relay": (NORTH, 1, 2, 0),
        "capture": (SOUTH, 9, 0, 0),
        "end": (NOBODY, 48, 0, 0),
    }
