import pytest

from maklum_engine import Position, Ruleset, notation, protocol
from maklum_engine.sowing import BOTH, CHOOSER, NOBODY, NORTH, SOUTH
from tests.requirements import VECTORS

parametrize_vectors = pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["rules"])


@parametrize_vectors
def test_requests_and_stores_match_vector(vector):
    rules = Ruleset.parse(vector["rules"])
    *states, final_state = notation.iterate_states(tuple(vector["start"]), rules.switches, vector["choices"])

    requests = [
        [
            protocol.format_request(state, seat, 5).decode().removesuffix(" 5\n")
            for seat in (SOUTH, NORTH)
            if state[CHOOSER] in (seat, BOTH)
        ]
        for state in states
    ]

    assert requests == vector["requests"]
    assert final_state[CHOOSER] == NOBODY
    assert [final_state[7], final_state[15]] == vector["stores"]


@parametrize_vectors
def test_parsed_request_matches_position_from_play(vector):
    rules = Ruleset.parse(vector["rules"])
    expected_position = Position.start(rules, tuple(vector["start"]))
    for choice, requests in zip(vector["choices"], vector["requests"], strict=True):
        position, ms_left = protocol.parse_request([*requests[-1].split(), "750"], rules)
        assert (position.state, ms_left) == (expected_position.state, 750)
        pits = notation.CHOICE_PITS[choice]
        expected_position = position.play(pits[position.seat], pits[1 - position.seat] or None)

    assert expected_position.over
    assert [expected_position.store(SOUTH), expected_position.store(NORTH)] == vector["stores"]


def test_dakon_opening_never_passes_turn():
    position = Position.start(Ruleset.parse("sungka,race=0"))
    for pit in "1741674311414721523615571":
        assert position.seat == SOUTH
        position = position.play(int(pit))

    assert position.store(SOUTH) == 92
