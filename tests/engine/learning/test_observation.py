import pytest

from maklum_engine import NORTH, SOUTH, Position, Ruleset
from maklum_engine.observation import encode_observation
from tests.engine.learning.games import list_positions
from tests.requirements import VECTORS


def test_observation_has_fields_of_request():
    phases = set()
    for vector in VECTORS:
        requests = [line.split() for lines in vector["requests"] for line in lines]
        for request, position in zip(requests, list_positions(vector, Ruleset.parse(vector["rules"])), strict=True):
            _, seat, *cups, phase, hand, hand_cup = request
            phases.add(phase)
            expected = [*map(int, cups), 1, phase == "both", int(hand), int(hand_cup), seat == "north"]
            assert encode_observation(position).tolist() == expected
    assert phases == {"turn", "both", "race"}


def test_waiting_seat_sees_its_own_cups_first():
    position = Position((1, 2, 3, 4, 5, 6, 7, 20, 0, 0, 0, 0, 0, 0, 9, 41, SOUTH, 0, 0), Ruleset(), SOUTH)

    expected = [0, 0, 0, 0, 0, 0, 9, 41, 1, 2, 3, 4, 5, 6, 7, 20, 0, 1, 0, 0, 1]
    assert encode_observation(position, NORTH).tolist() == expected


def test_invalid_seat_is_rejected():
    with pytest.raises(ValueError, match=r"seat .* but is 2"):
        encode_observation(Position.start(), 2)
