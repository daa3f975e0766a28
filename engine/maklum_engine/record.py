"""Versioned JSON records of games and matches, and their validation by replay."""

from collections.abc import Sequence
from typing import Any

from maklum_engine import notation
from maklum_engine.games import FORFEIT_STORES, Ending, Game, Match
from maklum_engine.protocol import SEAT_NAMES
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import BOTH, CHOOSER, NOBODY, NORTH_STORE, PITS, SEEDS, SOUTH_STORE
from maklum_engine.terms import Clock, Scoring, Starts, Terms

VERSION = 1
GAME_FORMAT = "maklum-game"
MATCH_FORMAT = "maklum-match"

type Json = dict[str, Any]


class RecordError(ValueError):
    """A record is malformed, or its replay differs from its recorded result."""


def serialize_game(game: Game) -> Json:
    """Serialize the public fields of `game`, omitting logs, comments and the diagnosis."""
    return {
        "pair": game.pair,
        "south": game.south,
        "start": list(game.start),
        "choices": list(game.choices),
        "stores": list(game.stores),
        "ending": str(game.ending),
        "offender": None if game.offender is None else SEAT_NAMES[game.offender],
        "times": [list(times) for times in game.times],
    }


def deserialize_game(data: Json) -> Game:
    south_store, north_store = data["stores"]
    south_times, north_times = data.get("times", ((), ()))
    return Game(
        pair=data["pair"],
        south=data["south"],
        start=tuple(data["start"]),
        choices=tuple(data["choices"]),
        stores=(south_store, north_store),
        ending=Ending(data["ending"]),
        offender=None if data["offender"] is None else SEAT_NAMES.index(data["offender"]),
        times=(tuple(south_times), tuple(north_times)),
    )


def build_game_record(game: Game, rules: Ruleset, bots: Sequence[str]) -> Json:
    """Build a self-contained record of `game`. `bots` has the names of the match's first and second bot."""
    return {
        "format": GAME_FORMAT,
        "version": VERSION,
        "rules": str(rules),
        "bots": list(bots),
        **serialize_game(game),
    }


def build_match_record(match: Match, bots: Sequence[str]) -> Json:
    terms = match.terms
    return {
        "format": MATCH_FORMAT,
        "version": VERSION,
        "bots": list(bots),
        "rules": str(terms.rules),
        "clock": str(terms.clock),
        "pairs": terms.pairs,
        "starts": str(terms.starts),
        "scoring": str(terms.scoring),
        "seed": terms.seed,
        "score": list(match.score),
        "games": [serialize_game(game) for game in match.games],
    }


def check_game_record(data: Json) -> Game:
    """Deserialize the untrusted game record `data` and validate it by replay."""
    try:
        check_format(data, GAME_FORMAT)
        _check_bots(data["bots"])
        game = deserialize_game(data)
        check_game(game, Ruleset.parse(data["rules"]))
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise convert_to_record_error(error) from None
    return game


def check_match_record(data: Json) -> Match:
    """Deserialize the untrusted match record `data` and validate its starts, games and score."""
    try:
        check_format(data, MATCH_FORMAT)
        _check_bots(data["bots"])
        for name in ("pairs", "seed"):
            if type(data[name]) is not int:
                raise RecordError(f"the field {name!r} must be an integer, but is {data[name]!r}")
        terms = Terms(
            Ruleset.parse(data["rules"]),
            Clock.parse(data["clock"]),
            data["pairs"],
            Starts(data["starts"]),
            Scoring(data["scoring"]),
            data["seed"],
        )
        match = Match(terms, tuple(map(deserialize_game, data["games"])))
        check_match(match)
        if tuple(data["score"]) != match.score:
            raise RecordError(f"the score is given as {data['score']}, but the games total {list(match.score)}")
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise convert_to_record_error(error) from None
    return match


def check_format(data: Json, expected: str) -> None:
    if not isinstance(data, dict):
        raise RecordError(f"the record is not a JSON object: its type is {type(data).__name__}")
    if data["format"] != expected:
        raise RecordError(f"the format is {data['format']!r}, not {expected!r}")
    if type(data["version"]) is not int or data["version"] != VERSION:
        raise RecordError(f"the record has version {data['version']!r}, and this release reads version {VERSION}")


def _check_bots(bots: object) -> None:
    if not isinstance(bots, list) or [type(name) for name in bots] != [str, str]:
        raise RecordError("the field 'bots' is not a list of two names")


def convert_to_record_error(error: Exception) -> RecordError:
    if isinstance(error, RecordError):
        return error
    if isinstance(error, KeyError):
        return RecordError(f"the field {error} is missing")
    return RecordError(f"a field has a wrong value: {error}")


def check_match(match: Match) -> None:
    rows = match.terms.draw_start_rows()
    if len(match.games) != 2 * len(rows):
        raise RecordError(f"{len(rows)} pairs need {2 * len(rows)} games, but there are {len(match.games)}")
    for index, game in enumerate(match.games):
        pair, south = divmod(index, 2)
        try:
            if (game.pair, game.south) != (pair + 1, south):
                raise RecordError(f"('pair', 'south') must be {(pair + 1, south)}, but is {(game.pair, game.south)}")
            if game.start != rows[pair]:
                raise RecordError(f"it starts from {list(game.start)}, but the seed generates {list(rows[pair])}")
            check_game(game, match.terms.rules)
        except RecordError as error:
            raise RecordError(f"game {index + 1}: {error}") from None


def is_start_row(row: Sequence[int]) -> bool:
    return len(row) == PITS and all(type(seeds) is int and seeds >= 1 for seeds in row) and sum(row) == SEEDS // 2


def check_game(game: Game, rules: Ruleset) -> None:
    if any(type(value) is not int or value < 0 for value in (game.pair, game.south, *game.times[0], *game.times[1])):
        raise RecordError("'pair', 'south' and 'times' must contain only non-negative integers")
    if game.pair < 1 or game.south > 1:
        raise RecordError(f"'pair' must be at least 1 and 'south' 0 or 1, but they are {game.pair} and {game.south}")
    start = game.start
    if not is_start_row(start):
        raise RecordError(f"the start {list(start)} is not {SEEDS // 2} seeds in {PITS} non-empty pits")
    try:
        *_, state = notation.iterate_states(start, rules.switches, game.choices)
    except ValueError as error:
        raise RecordError(str(error)) from None

    if (game.ending == Ending.FINISHED) != (game.offender is None):
        raise RecordError(f"'ending' is {game.ending}, which is inconsistent with 'offender' {game.offender}")
    if game.offender is None:
        if state[CHOOSER] != NOBODY:
            raise RecordError("'ending' is finished, but the game is not over after the last choice")
        stores = state[SOUTH_STORE], state[NORTH_STORE]
    else:
        if game.choices and state[CHOOSER] not in (game.offender, BOTH):
            raise RecordError(f"'offender' is {SEAT_NAMES[game.offender]}, which is not the seat to choose")
        stores = FORFEIT_STORES[game.offender]
    if game.stores != stores:
        raise RecordError(f"the stores are given as {list(game.stores)}, but the replay ends at {list(stores)}")
