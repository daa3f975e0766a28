"""Invariants of every game, under each of the 64 switch combinations."""

import json
import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maklum_engine import NORTH, SOUTH, Position, Ruleset, notation, record, sowing
from maklum_engine.games import Game
from maklum_engine.sowing import CHOOSER, CUPS, DROP, HAND, LIFT, NOBODY, SEEDS

ALL_RULESETS = [Ruleset(*switches) for switches in product((False, True), repeat=6)]
MAX_CHOICE_COUNT = 2000

parametrize_rulesets = pytest.mark.parametrize("rules", ALL_RULESETS, ids=str)
start_rows = st.lists(st.integers(1, 48), min_size=6, max_size=6, unique=True).map(
    lambda offsets: tuple(end - begin for begin, end in zip([0, *sorted(offsets)], [*sorted(offsets), 49], strict=True))
)


def generate_random_choices(rules, start, seed):
    rng = random.Random(seed)
    state, choices = sowing.create_initial_state(start, rules.switches), []
    while state[CHOOSER] != NOBODY:
        assert len(choices) < MAX_CHOICE_COUNT, "the game does not end"
        position = Position(tuple(state), rules, SOUTH)
        south, north = (rng.choice(position.legal_pits(seat) or [0]) for seat in (SOUTH, NORTH))
        choices.append(notation.CHOICE_NAMES[south][north])
        notation.play_choice(state, rules.switches, choices[-1])
    return tuple(choices), (state[7], state[15])


@parametrize_rulesets
@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(start=start_rows, seed=st.integers(0, 2**32))
def test_game_terminates_conserves_seeds_and_replays_from_record(rules, start, seed):
    choices, stores = generate_random_choices(rules, start, seed)
    states = list(notation.iterate_states(start, rules.switches, choices))
    game = Game(1, 0, start, choices, stores)

    assert {sum(state[:CUPS]) + state[HAND] for state in states} == {SEEDS}
    for store in (7, 15):
        assert [state[store] for state in states] == sorted(state[store] for state in states)
    if rules.sweep_leftovers or rules.pass_when_empty:
        assert sum(stores) == SEEDS
    assert record.check_game_record(json.loads(json.dumps(record.build_game_record(game, rules, "ab")))) == game


@parametrize_rulesets
@settings(max_examples=4, derandomize=True, deadline=None, database=None)
@given(start=start_rows, seed=st.integers(0, 2**32))
def test_events_reproduce_every_state(rules, start, seed):
    state = sowing.create_initial_state(start, rules.switches)
    cups, hands = state[:CUPS], [0, 0]
    for choice in generate_random_choices(rules, start, seed)[0]:
        notation.play_choice(state, rules.switches, choice, events := [])
        for kind, seat, cup, seeds in events:
            cups[cup] += seeds if kind == DROP else -seeds
            if kind in (LIFT, DROP):
                hands[seat] += seeds if kind == LIFT else -seeds
            else:
                cups[seat * 8 + 7] += seeds
            assert min(*cups, *hands) >= 0
        assert (cups, sum(hands)) == (state[:CUPS], state[HAND])


@parametrize_rulesets
def test_ruleset_round_trips_through_text(rules):
    assert Ruleset.parse(str(rules)) == rules
