"""What spectators may know of a presentation: the choice on the board, and nothing that follows it."""

from django.db.models import QuerySet

from maklum_arena.common.schemas import Json
from maklum_arena.models import Match, Presentation, Table, Tournament
from maklum_arena.replays.viewer.serializers import describe_result
from maklum_arena.tournaments.round_names import format_table_title
from maklum_arena.tournaments.selectors import TournamentSnapshot, load_competitors
from maklum_engine import notation
from maklum_engine.animation import animate_choices
from maklum_engine.sowing import create_initial_state

_LIFT_MS, _BEAT_MS, _MAX_ANIMATION_MS = 500, 150, 12_000


def get_presentation(tournament: Tournament) -> Presentation | None:
    """None if there is none, or if a rerun has voided its game or hidden an earlier round again."""
    presentations = Presentation.objects.filter(tournament=tournament, match__status=Match.Status.FINISHED)
    if tournament.hidden:
        presentations = presentations.filter(round=tournament.revealed_round_count + 1)
    # A future time in a queried row would make the page cache and the streams render again at that time.
    return presentations.defer("step_ends_at").first()


def get_presentable_round(tournament: Tournament) -> int:
    """The first hidden round, finished or not. If none is hidden, the last finished round, or 0."""
    if tournament.hidden:
        return tournament.revealed_round_count + 1
    unfinished_round = tournament.tables.filter(reason="").values_list("round", flat=True).first()
    return unfinished_round - 1 if unfinished_round else tournament.rounds


def list_presentable_tables(tournament: Tournament, round_number: int) -> list[Table]:
    """The round's tables, except byes, from the highest stakes to the lowest. No result of the round affects this.

    In a knockout, that is the winners' side first and then the best seeded; otherwise the best ranked before the round.
    """
    tables: QuerySet[Table] = tournament.tables.filter(round=round_number).exclude(second=None)
    standings = TournamentSnapshot(tournament).load_standings(round_number - 1)
    if tournament.pairing_system.is_knockout:
        costs = {row.number: row.lost * len(standings) * 2 + row.number for row in standings}
    else:
        costs = {row.number: index for index, row in enumerate(standings, 1)}
    return sorted(tables, key=lambda table: sum(costs.get(side, side) for side in table.pairing.sides))


def animate_step(tournament: Tournament, presentation: Presentation) -> Json:
    """The board before the last choice shown, that choice alone, and the duration of its animation."""
    game, switches = presentation.game, tournament.ruleset.switches
    shown_choices = game.choices[: presentation.step_index]
    state = create_initial_state(game.start, switches)
    for choice in shown_choices[:-1]:
        notation.play_choice(state, switches, choice)
    animation = animate_choices(state, switches, shown_choices[-1:])
    duration_ms = sum(_LIFT_MS + _BEAT_MS * len(choice["beats"]) for choice in animation["choices"])
    return animation | {"duration_ms": min(duration_ms, _MAX_ANIMATION_MS) // presentation.speed}


def serialize_presentation(tournament: Tournament) -> Json | None:
    """Omits the match and the game's number, which would disclose an extension or the length of a lead."""
    presentation = get_presentation(tournament)
    if presentation is None:
        return None
    entries = tournament.entries.filter(number__in=[presentation.south, presentation.north])
    competitors = {competitor.number: competitor for competitor in load_competitors(entries)}
    south, north = competitors[presentation.south], competitors[presentation.north]
    names = [south.label, north.label]
    return {
        "round": presentation.round,
        "table": presentation.table,
        "title": format_table_title(
            tournament.pairing_system, tournament.entries.count(), presentation.round, presentation.table
        ),
        "entries": [south.entry_id, north.entry_id],
        "names": names,
        "paused": presentation.is_paused,
        "speed": presentation.speed,
        "choice_number": min(presentation.step_index, len(presentation.game.choices)),
        "animation": animate_step(tournament, presentation),
        "result": describe_result(presentation.game, names) if presentation.shows_result else None,
    }
