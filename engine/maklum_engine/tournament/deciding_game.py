"""Selects the game that decided a table."""

from collections.abc import Sequence

from maklum_engine.games import Game
from maklum_engine.terms import Scoring


def find_deciding_game(games: Sequence[Game], scoring: Scoring, winner: int | None) -> Game:
    """The game that gave bot `winner` (0 or 1) one more win than its opponent had at the end.

    `games` are all of the table's, in order of play. If pairs are scored, the result is the winner's better game of
    that pair. Without a lead in wins, it is the closest game that `winner` won, or else the closest of all.
    """
    if winner is None:
        return min(games, key=lambda game: abs(game.get_lead(0)))
    unit_size = 2 if scoring == Scoring.PAIRS else 1
    units = [games[index : index + unit_size] for index in range(0, len(games), unit_size)]
    leads = [sum(game.get_lead(winner) for game in unit) for unit in units]
    won_units = [unit for unit, lead in zip(units, leads, strict=True) if lead > 0]
    loss_count = sum(lead < 0 for lead in leads)
    if len(won_units) > loss_count:
        return max(won_units[loss_count], key=lambda game: game.get_lead(winner))
    return min(games, key=lambda game: (game.get_lead(winner) <= 0, abs(game.get_lead(winner))))
