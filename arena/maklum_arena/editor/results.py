"""The stored result of a run. It contains only the author's own logs and diagnoses."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple, Self

from maklum_arena.models.records import compress_json, decompress_json
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Game, Notes
from maklum_engine.record import deserialize_game, serialize_game


class Marker(NamedTuple):
    """An error at a one-based line of one of the run's files."""

    path: str
    line: int
    message: str


class Answer(NamedTuple):
    """The reply to a position query. `pit` is None after a forfeit."""

    pit: int | None
    ms: int
    comment: str
    log: str


class Fault(StrEnum):
    """Why a run was not played, if the cause is not in its files."""

    PLATFORM = "platform"
    OPPONENT = "opponent"


@dataclass(frozen=True)
class RunResult:
    games: tuple[Game, ...] = ()
    """The run's files are the first bot."""
    answer: Answer | None = None
    diagnosis: Diagnosis | None = None
    build_log: str = ""
    markers: tuple[Marker, ...] = ()
    fault: Fault | None = None

    def to_blob(self) -> bytes:
        own_notes = [game.notes[game.get_seat(0)] for game in self.games]
        return compress_json(
            {
                "games": [serialize_game(game) for game in self.games],
                "notes": [[list(notes.logs.items()), list(notes.comments.items())] for notes in own_notes],
                "answer": self.answer,
                "diagnosis": self.diagnosis and self.diagnosis.to_json(),
                "build_log": self.build_log,
                "markers": self.markers,
                "fault": self.fault,
            }
        )

    @classmethod
    def from_blob(cls, blob: bytes | memoryview) -> Self:
        data = decompress_json(blob)
        games = []
        for game, (logs, comments) in zip(map(deserialize_game, data["games"]), data["notes"], strict=True):
            notes = Notes(dict(logs), dict(comments))
            games.append(replace(game, notes=(Notes(), notes) if game.get_seat(0) else (notes, Notes())))
        return cls(
            games=tuple(games),
            answer=data["answer"] and Answer(*data["answer"]),
            diagnosis=data["diagnosis"] and Diagnosis.from_json(data["diagnosis"]),
            build_log=data["build_log"],
            markers=tuple(map(Marker._make, data["markers"])),
            fault=data["fault"] and Fault(data["fault"]),
        )
