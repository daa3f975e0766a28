"""The referee: plays games, legs and matches between two players."""

from collections.abc import Callable, Sequence
from contextlib import closing

from maklum_engine.games import FORFEIT_STORES, Ending, Game, Match
from maklum_engine.notation import CHOICE_NAMES
from maklum_engine.referee.player import Forfeit, Player, PlayerFactory
from maklum_engine.sowing import (
    CHOOSER,
    NOBODY,
    NORTH,
    NORTH_STORE,
    SOUTH,
    SOUTH_STORE,
    apply_choice,
    create_initial_state,
)
from maklum_engine.terms import Terms

type OnGame = Callable[[Game], object]


def play_match(first: PlayerFactory, second: PlayerFactory, terms: Terms, on_game: OnGame | None = None) -> Match:
    """Play both legs. `on_game` is called after each game, and may raise to abort the match."""
    rows = terms.draw_start_rows()
    legs = [play_leg((first, second), south, rows, terms, on_game) for south in (0, 1)]
    return Match(terms, tuple(game for pair in zip(*legs, strict=True) for game in pair))


def play_leg(
    factories: tuple[PlayerFactory, PlayerFactory],
    south: int,
    rows: Sequence[tuple[int, ...]],
    terms: Terms,
    on_game: OnGame | None = None,
) -> list[Game]:
    games = []
    with closing(factories[south](terms)) as south_player, closing(factories[1 - south](terms)) as north_player:
        for pair, row in enumerate(rows, 1):
            games.append(_play_game(south_player, north_player, terms.rules.switches, row, pair, south))
            if on_game:
                on_game(games[-1])
    return games


def _play_game(south: Player, north: Player, switches: int, row: tuple[int, ...], pair: int, south_bot: int) -> Game:
    state = create_initial_state(row, switches)
    choices = []
    ending, offender, diagnosis = Ending.FINISHED, None, None
    current_seat = SOUTH
    try:
        south.begin_game(SOUTH)
        current_seat = NORTH
        north.begin_game(NORTH)
        while (chooser := state[CHOOSER]) != NOBODY:
            south_pit = north_pit = 0
            if chooser != NORTH:
                current_seat = SOUTH
                south_pit = south.choose(state, SOUTH)
            if chooser != SOUTH:
                current_seat = NORTH
                north_pit = north.choose(state, NORTH)
            choices.append(CHOICE_NAMES[south_pit][north_pit])
            apply_choice(state, switches, south_pit, north_pit, None)
        stores = state[SOUTH_STORE], state[NORTH_STORE]
    except Forfeit as forfeit:
        ending, offender, diagnosis = forfeit.ending, current_seat, forfeit.diagnosis
        stores = FORFEIT_STORES[current_seat]
    south_times, south_notes = south.end_game(stores[SOUTH], stores[NORTH])
    north_times, north_notes = north.end_game(stores[NORTH], stores[SOUTH])
    times, notes = (south_times, north_times), (south_notes, north_notes)
    return Game(pair, south_bot, row, tuple(choices), stores, ending, offender, times, diagnosis, notes)
