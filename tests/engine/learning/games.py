"""Games that the environments must reproduce, and the observations that a bot derives from the protocol."""

from maklum_engine import notation, protocol
from maklum_engine.observation import encode_observation


def list_actions(choices):
    """The (seat, action) steps of `choices`. South acts first in a simultaneous choice."""
    return [(seat, pit - 1) for choice in choices for seat, pit in enumerate(notation.CHOICE_PITS[choice]) if pit]


def list_positions(vector, rules):
    """The position of each request of `vector`, as a bot parses it."""
    return [protocol.parse_request([*line.split(), "1"], rules)[0] for lines in vector["requests"] for line in lines]


def assert_observed(position, observation, mask):
    assert observation.tolist() == encode_observation(position).tolist()
    assert [action + 1 for action in range(7) if mask[action]] == position.legal_pits()
