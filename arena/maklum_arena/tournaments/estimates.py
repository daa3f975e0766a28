"""Estimates the game count and duration of an unsaved tournament."""

import math
from datetime import timedelta
from typing import NamedTuple

from maklum_arena.models import Match, Tournament, Worker
from maklum_engine.tournament.schedule import count_planned_matches, count_planned_rounds

_CHOICES_PER_GAME = 50
_SAMPLE_MATCH_COUNT = 200
_SECONDS_BETWEEN_ROUNDS = 1


class Estimate(NamedTuple):
    entrant_count: int
    round_count: int
    match_count: int
    game_count: int
    max_game_count: int
    """If every table is extended to `max_pairs`. The durations assume this too."""
    slot_count: int
    typical_duration: timedelta | None
    """From the mean duration per pair of recent ladder matches with the same clock. None if there are none."""
    max_duration: timedelta
    """If every bot uses its whole clock."""


def estimate_tournament(tournament: Tournament, entrant_count: int) -> Estimate:
    schedule = tournament.pairing_system, entrant_count, tournament.swiss_rounds
    round_count, match_count = count_planned_rounds(*schedule), count_planned_matches(*schedule)
    slot_count = max(1, Worker.objects.filter_live().filter(lane=Worker.Lane.SLOT).count())
    # A round waits for its last match, so idle slots do not shorten a round with fewer matches than slots.
    sequential_match_count = max(round_count, math.ceil(match_count / slot_count))
    max_pairs = (tournament.pairing_system.is_knockout and tournament.max_pairs) or tournament.pairs

    def compute_duration(seconds_per_pair: float) -> timedelta:
        play_seconds = sequential_match_count * max_pairs * seconds_per_pair
        return timedelta(seconds=play_seconds + round_count * _SECONDS_BETWEEN_ROUNDS)

    clock = tournament.time_control
    recent_matches = Match.objects.filter(kind=Match.Kind.LADDER).order_by("-pk")[:_SAMPLE_MATCH_COUNT]
    samples = recent_matches.values_list("duration_seconds", "pairs", "clock", "course")
    pair_durations = [
        seconds / pairs
        for seconds, pairs, match_clock, course_id in samples
        if seconds and match_clock == str(clock) and course_id in (None, tournament.course_id)
    ]
    max_game_seconds = (2 * clock.bank_ms + _CHOICES_PER_GAME * clock.increment_ms) / 1000
    return Estimate(
        entrant_count=entrant_count,
        round_count=round_count,
        match_count=match_count,
        game_count=2 * match_count * tournament.pairs,
        max_game_count=2 * match_count * max_pairs,
        slot_count=slot_count,
        typical_duration=compute_duration(sum(pair_durations) / len(pair_durations)) if pair_durations else None,
        max_duration=compute_duration(2 * max_game_seconds),
    )
