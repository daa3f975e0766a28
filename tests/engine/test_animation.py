import json
from pathlib import Path

import pytest

from maklum_engine import notation
from maklum_engine.animation import animate_choices
from maklum_engine.rules import RULESETS, TRADITIONAL_START, Ruleset
from maklum_engine.sowing import CUPS, HAND, SOUTH, create_initial_state

VECTORS = [json.loads(line) for line in (Path(__file__).parents[1] / "vectors.jsonl").read_text().splitlines()]
MAKLUM = RULESETS["maklum"].switches


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["rules"])
def test_animation_moves_reproduce_every_state(vector):
    start, switches = tuple(vector["start"]), Ruleset.parse(vector["rules"]).switches
    animation = animate_choices(create_initial_state(start, switches), switches, vector["choices"])
    _, *states = notation.iterate_states(start, switches, vector["choices"])

    seed_counts = animation["places"]
    for choice, state in zip(animation["choices"], states, strict=True):
        for _kind, *moves in choice["beats"]:
            for _seat, source, target, seeds in moves:
                assert 0 < seeds <= seed_counts[source]
                seed_counts[source] -= seeds
                seed_counts[target] += seeds
        assert seed_counts[:CUPS] == state[:CUPS]
        assert sum(seed_counts[CUPS:]) == state[HAND]
        assert animate_choices(state, switches, [])["places"] == seed_counts


def test_race_steps_contain_moves_of_both_hands():
    (choice,) = animate_choices(create_initial_state(TRADITIONAL_START, MAKLUM), MAKLUM, ["1/1"])["choices"]
    assert choice["beats"][0] == ["lift", [0, 0, 16, 7], [1, 8, 17, 7]]
    assert choice["beats"][1:] == [["drop", [0, 16, cup, 1], [1, 17, 8 + cup, 1]] for cup in range(1, 8)]


def test_relay_and_capture_are_separate_steps():
    state = [1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 0, 0, 1, 0, SOUTH, 0, 0]
    (choice,) = animate_choices(state, MAKLUM, ["S1"])["choices"]
    assert [step[0] for step in choice["beats"]] == ["lift", "drop", "relay", "drop", "drop", "capture"]
    assert choice["beats"][-1] == ["capture", [0, 11, 7, 5]]
