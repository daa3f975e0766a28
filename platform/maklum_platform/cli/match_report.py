"""Output formats of a local match: JSON, a table of pairs and a replay file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Ending, Game, Match
from maklum_engine.record import Json, build_match_record
from maklum_platform.cli.terminal import UsageError, print_error, print_output, print_table

HtmlOption = Annotated[
    Path | None,
    typer.Option("--html", metavar="FILE", dir_okay=False, help="Save a replay, with the logs, as one page."),
]

_MAX_TABLE_PAIRS = 32


def serialize_match(match: Match, names: Sequence[str]) -> Json:
    """Return the match record with each game's diagnosis added. `maklum verify` accepts it."""
    record = build_match_record(match, names)
    for entry, game in zip(record["games"], match.games, strict=True):
        entry["diagnosis"] = game.diagnosis and game.diagnosis.render()
    return record


def print_match(match: Match, names: Sequence[str]) -> None:
    terms = match.terms
    if terms.pairs <= _MAX_TABLE_PAIRS:
        rows: list[Sequence[object]] = [("Pair", "Start", "A as South", "A as North", "Seeds", "Winner")]
        for first, second, points in zip(match.games[::2], match.games[1::2], match.get_pair_points(), strict=True):
            lead = first.get_lead(0) + second.get_lead(0)
            winner = {1: "A", 0.5: "draw", 0: "B"}[points]
            rows.append(
                (
                    first.pair,
                    " ".join(map(str, first.start)),
                    _format_game_result(first),
                    _format_game_result(second),
                    f"{lead:+}",
                    winner,
                )
            )
        print_table(rows, right_aligned=(0, 2, 3, 4))
        print_output()
    print_forfeits(match.games, names)
    first_score, second_score = match.score
    print_output(f"A: {names[0]}  {first_score:g}–{second_score:g}  B: {names[1]}")
    print_output(f"Played with --rules {terms.rules} --clock {terms.clock} --pairs {terms.pairs} --seed {terms.seed}")


def print_forfeits(games: Iterable[Game], names: Sequence[str]) -> None:
    """Print the forfeit count and the first diagnosis for each bot and ending."""
    counts: Counter[tuple[int, Ending]] = Counter()
    examples: dict[tuple[int, Ending], Diagnosis] = {}
    for game in games:
        if game.offender is not None and game.diagnosis:
            key = game.offender ^ game.south, game.ending
            counts[key] += 1
            examples.setdefault(key, game.diagnosis)
    for (bot, ending), count in counts.items():
        print_output(f"{names[bot]} forfeited {count} {'game' if count == 1 else 'games'} ({ending}):")
        print_output(examples[bot, ending].render().rstrip() + "\n")


def check_replay_path(path: Path | None) -> None:
    """Call this before the match, so that an invalid `path` does not lose its result."""
    if path and not path.parent.is_dir():
        raise UsageError(f"Invalid --html {path}: there is no directory {path.parent}.")


def save_replay(match: Match, names: Sequence[str], path: Path | None) -> None:
    if path:
        from maklum_platform.replay_file import write_replay_file

        write_replay_file(match, names, path)
        print_error(f"Saved the replay: {path.resolve().as_uri()}")


def _format_game_result(game: Game) -> str:
    seat = game.get_seat(0)
    stores = f"{game.stores[seat]}–{game.stores[1 - seat]}"
    return stores if game.ending == Ending.FINISHED else f"({game.ending}) {stores}"
