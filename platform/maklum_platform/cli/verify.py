"""`maklum verify`: replays a downloaded record and validates its results."""

import json
from pathlib import Path
from typing import Annotated

import typer

from maklum_engine import record
from maklum_platform.cli import options
from maklum_platform.cli.terminal import UsageError, print_json, print_output, show_progress


def verify_record(
    path: Annotated[
        Path, typer.Argument(metavar="file", exists=True, dir_okay=False, help="A game, match or tournament.")
    ],
    as_json: options.JsonOption = False,
) -> None:
    """Replay and check a downloaded game, match or tournament."""
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a JSON record: {error}") from None
    if not isinstance(data, dict) or "format" not in data:
        raise UsageError(f'{path} is not a downloaded game, match or tournament: it has no "format".')
    try:
        with show_progress(f"Replaying {path}"):
            is_valid, detail = True, _check_record(data)
    except record.RecordError as error:
        is_valid, detail = False, str(error)
    if as_json:
        print_json({"valid": is_valid, "format": data["format"], "detail": detail})
    else:
        print_output(f"Verified: {detail}" if is_valid else f"Not verified: {detail}")
    if not is_valid:
        raise typer.Exit(1)


def _check_record(data: record.Json) -> str:
    """Return a summary of the record `data`. Raise RecordError if it is invalid."""
    if data["format"] == record.GAME_FORMAT:
        game = record.check_game_record(data)
        return "a game of {} choices that ends {}–{} ({}).".format(len(game.choices), *game.stores, game.ending)
    if data["format"] == record.MATCH_FORMAT:
        match = record.check_match_record(data)
        return "a match of {} games that ends {:g}–{:g}.".format(len(match.games), *match.score)

    from maklum_engine.tournament.archive import TOURNAMENT_FORMAT, check_tournament_record

    if data["format"] != TOURNAMENT_FORMAT:
        raise UsageError(f"The format {str(data['format'])[:40]!r} is not that of a game, match or tournament.")
    tournament = check_tournament_record(data)
    correction_counts = len(tournament.disqualifications), len(data.get("reruns", ()))
    corrections = "Disqualifications: {}. Tables played again: {}.\n".format(*correction_counts)
    return (
        f"a tournament of {len(tournament.entrants)} entrants and {len(data['matches'])} matches.\n"
        f"{corrections if any(correction_counts) else ''}"
        f"The hash of its seed, to compare with the one published before the start: {data['seed_hash']}"
    )
