"""The game that a tournament's projector is playing."""

from functools import cached_property

from django.db import models

from maklum_arena.models.matches import Match
from maklum_arena.models.tournaments import Tournament
from maklum_engine.games import Game
from maklum_engine.record import deserialize_game

SPEEDS = (1, 2, 4)


class Presentation(models.Model):
    """Exists from the start of a deciding game until its round is revealed."""

    tournament = models.OneToOneField(Tournament, models.CASCADE, primary_key=True, related_name="+")
    round = models.PositiveSmallIntegerField()
    table = models.PositiveSmallIntegerField()
    match = models.ForeignKey(Match, models.CASCADE, related_name="+")
    """The table's first match. A rerun voids it, which ends the presentation."""
    south = models.PositiveSmallIntegerField()
    north = models.PositiveSmallIntegerField()
    """Entrant numbers, as is `south`."""
    game_record = models.JSONField()
    """Secret. A copy, so that a step does not decompress a match of hundreds of games."""
    step_index = models.PositiveIntegerField(default=0)
    """The number of choices shown. One more than the game has shows its result."""
    speed = models.PositiveSmallIntegerField(default=1)
    is_paused = models.BooleanField(default=False)
    step_ends_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"round {self.round}, table {self.table}"

    @cached_property
    def game(self) -> Game:
        return deserialize_game(self.game_record)

    @property
    def shows_result(self) -> bool:
        return self.step_index > len(self.game.choices)
