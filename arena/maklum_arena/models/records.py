"""The large data of a match, in separate tables: its games, each side's logs, and analyses."""

import json
import zlib
from typing import Any

from django.db import models

from maklum_arena.models.matches import Match, Side
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Game, Notes
from maklum_engine.games import Match as PlayedMatch
from maklum_engine.record import Json, deserialize_game, serialize_game


def compress_json(value: object) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode())


def decompress_json(blob: bytes | memoryview) -> Any:
    return json.loads(zlib.decompress(blob))


class MatchRecord(models.Model):
    """The public part of every game, as compressed JSON in the record format. Boards are derived."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, related_name="record")
    blob = models.BinaryField()

    def __str__(self) -> str:
        return f"#{self.pk}"

    @classmethod
    def from_played_match(cls, match: Match, played_match: PlayedMatch) -> MatchRecord:
        return cls(match=match, blob=compress_json([serialize_game(game) for game in played_match.games]))

    def load_games_json(self) -> list[Json]:
        return list(decompress_json(self.blob))

    def load_games(self) -> tuple[Game, ...]:
        return tuple(map(deserialize_game, self.load_games_json()))

    def load_played_match(self) -> PlayedMatch:
        return PlayedMatch(self.match.terms, self.load_games())


class SideLog(models.Model):
    """One bot's logs, comments and diagnoses in a match: private, and deleted after `log_days`."""

    side = models.OneToOneField(Side, models.CASCADE, primary_key=True, related_name="log")
    blob = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"#{self.pk}"

    @classmethod
    def from_played_match(cls, side: Side, played_match: PlayedMatch) -> SideLog | None:
        """Return None if the bot has no log, comment or diagnosis in any game."""
        games = []
        for game in played_match.games:
            seat = game.get_seat(side.position)
            diagnosis = game.diagnosis.to_json() if game.diagnosis and game.offender == seat else None
            games.append((game.notes[seat].logs, game.notes[seat].comments, diagnosis))
        return cls(side=side, blob=compress_json(games)) if any(map(any, games)) else None

    def load_game_notes(self) -> list[tuple[Notes, Diagnosis | None]]:
        return [
            (
                Notes(*({int(request): text for request, text in texts.items()} for texts in (logs, comments))),
                diagnosis and Diagnosis.from_json(diagnosis),
            )
            for logs, comments, diagnosis in decompress_json(self.blob)
        ]


class Analysis(models.Model):
    match = models.ForeignKey(Match, models.CASCADE, related_name="analyses", db_index=False)
    game = models.PositiveIntegerField()
    """Counted from 1."""
    result = models.JSONField(null=True)
    """None while pending. A failed analysis is deleted, so that it can be requested again."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "game"], name="one_analysis_a_game")]

    def __str__(self) -> str:
        return f"#{self.match_id} game {self.game}"
