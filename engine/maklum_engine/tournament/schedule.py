"""The next round and the planned round and match counts, dispatched by tournament format."""

from maklum_engine.messages import InputError, Message
from maklum_engine.tournament import knockout, round_robin, swiss
from maklum_engine.tournament.state import MIN_ENTRANTS, Format, Round, Tournament


def check_entrant_count(format: Format, entrant_count: int) -> None:
    if entrant_count < MIN_ENTRANTS:
        raise InputError(
            Message("A tournament needs at least 2 entrants, and this one has %(count)s.", {"count": entrant_count})
        )
    if entrant_count > format.max_entrants:
        raise InputError(Message("This format takes at most %(limit)s entrants.", {"limit": format.max_entrants}))


def check_schedule(format: Format, entrant_count: int, swiss_rounds: int | None) -> None:
    """Raise InputError unless a tournament with these settings can start and play every requested round."""
    check_entrant_count(format, entrant_count)
    max_round_count = round_robin.count_rounds(entrant_count)
    if format == Format.SWISS and swiss_rounds and swiss_rounds > max_round_count:
        raise InputError(
            Message(
                "A Swiss of %(count)s entrants has at most %(limit)s rounds without a rematch, "
                "and %(rounds)s were requested. Add entrants or reduce the rounds.",
                {"count": entrant_count, "limit": max_round_count, "rounds": swiss_rounds},
            )
        )


def create_next_round(tournament: Tournament) -> Round | None:
    """The next pairings once every earlier one is decided, or None when the tournament is over."""
    check_entrant_count(tournament.format, tournament.initial_entrant_count)
    if tournament.format == Format.ROUND_ROBIN:
        return round_robin.create_next_round(tournament)
    if tournament.format == Format.SWISS:
        return swiss.create_next_round(tournament)
    return knockout.create_next_round(tournament)


def count_planned_rounds(format: Format, initial_entrant_count: int, swiss_rounds: int | None = None) -> int:
    """The round count that is known before the start. A second final or a late entry's round may follow."""
    if format == Format.ROUND_ROBIN:
        return round_robin.count_rounds(initial_entrant_count)
    if format == Format.SWISS:
        return swiss.count_rounds(initial_entrant_count, swiss_rounds)
    return knockout.count_rounds(format, initial_entrant_count)


def count_planned_matches(format: Format, initial_entrant_count: int, swiss_rounds: int | None = None) -> int:
    """The match count, excluding extra pairs and a second final."""
    if format == Format.ROUND_ROBIN:
        return initial_entrant_count * (initial_entrant_count - 1) // 2
    if format == Format.SWISS:
        return initial_entrant_count // 2 * swiss.count_rounds(initial_entrant_count, swiss_rounds)
    return (initial_entrant_count - 1) * (2 if format == Format.DOUBLE_KNOCKOUT else 1)


def get_late_entry_round(tournament: Tournament) -> int:
    """The round from which a late entry would play."""
    check_entrant_count(tournament.format, len(tournament.entrants) + 1)
    if tournament.format.is_knockout:
        raise InputError(Message("The bracket is drawn, so a knockout takes no entry once it has started."))
    round_number = len(tournament.rounds) + 1
    if tournament.format == Format.SWISS and round_number > swiss.count_rounds(
        tournament.initial_entrant_count, tournament.swiss_rounds
    ):
        raise InputError(Message("The last round is already paired, so a late entry would have nobody to play."))
    return round_number
