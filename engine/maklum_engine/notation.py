"""Choice notation: `S3`, `N5`, and `3/5` for a simultaneous choice."""

from collections.abc import Iterable, Iterator

from maklum_engine import sowing
from maklum_engine.sowing import BOTH, CHOOSER, NORTH, PITS, SOUTH, Events, State

CHOICE_NAMES = tuple(
    tuple(
        f"{south_pit}/{north_pit}" if south_pit and north_pit else f"S{south_pit}" if south_pit else f"N{north_pit}"
        for north_pit in range(8)
    )
    for south_pit in range(8)
)
"""Indexed by South's pit, then North's; 0 for a player who is not choosing."""

CHOICE_PITS = {
    CHOICE_NAMES[south_pit][north_pit]: (south_pit, north_pit)
    for south_pit in range(8)
    for north_pit in range(8)
    if south_pit or north_pit
}


def play_choice(state: State, switches: int, choice: str, events: Events = None) -> None:
    """Apply the untrusted `choice` to `state` in place. Raise ValueError if it is illegal."""
    south_pit, north_pit = CHOICE_PITS.get(choice, (0, 0))
    chooser = BOTH if south_pit and north_pit else SOUTH if south_pit else NORTH
    if (
        not (south_pit or north_pit)
        or chooser != state[CHOOSER]
        or (south_pit and not state[south_pit - 1])
        or (north_pit and not state[PITS + north_pit])
    ):
        raise ValueError(f"{choice[:20]!r} is not a legal choice in this position")
    sowing.apply_choice(state, switches, south_pit, north_pit, events)


def iterate_states(start: tuple[int, ...], switches: int, choices: Iterable[str]) -> Iterator[State]:
    """Yield a copy of the state before each of `choices`, then the final state."""
    state = sowing.create_initial_state(start, switches)
    yield state.copy()
    for choice_number, choice in enumerate(choices, 1):
        try:
            play_choice(state, switches, choice)
        except ValueError as error:
            raise ValueError(f"choice {choice_number}: {error}") from None
        yield state.copy()
