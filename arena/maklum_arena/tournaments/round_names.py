"""The names of a knockout's sections and rounds. They depend only on the entrant count, never on a result."""

from itertools import groupby

from django.utils.translation import gettext as _

from maklum_engine.tournament.knockout import Section, Slot, build_bracket, count_rounds
from maklum_engine.tournament.state import Format


def list_slot_columns(format: Format, entrant_count: int, last_round: int) -> list[list[Slot]]:
    """The bracket up to `last_round`, with a column for each section and round, in that order."""
    section_indexes = {section: index for index, section in enumerate(Section)}

    def get_column_key(slot: Slot) -> tuple[int, int]:
        return section_indexes[slot.section], slot.round

    slots = sorted(
        (slot for slot in build_bracket(format, entrant_count) if slot.round <= last_round), key=get_column_key
    )
    return [list(column) for _key, column in groupby(slots, get_column_key)]


def get_section_name(format: Format, section: Section) -> str:
    """Empty in a single knockout, which has one section."""
    names = {Section.WINNERS: _("Winners' side"), Section.LOSERS: _("Losers' side"), Section.FINAL: _("Grand final")}
    return names[section] if format == Format.DOUBLE_KNOCKOUT else ""


def get_round_name(format: Format, entrant_count: int, slot: Slot) -> str:
    """The name of `slot`'s round within its section. Empty if it has only a number."""
    remaining_round_count = count_rounds(format, entrant_count) - slot.round
    if slot.section == Section.FINAL:
        return _("Second final") if remaining_round_count < 0 else ""
    if slot.section == Section.LOSERS:
        return {1: _("Losers' final"), 2: _("Semi-final")}.get(remaining_round_count, "")
    is_double = format == Format.DOUBLE_KNOCKOUT
    # In a double knockout, the winners play in round 1 and in the even rounds.
    winners_round = slot.round // 2 + 1 if is_double else slot.round
    table_count = 2 ** (count_rounds(Format.KNOCKOUT, entrant_count) - winners_round)
    names = {1: _("Winners' final") if is_double else _("Final"), 2: _("Semi-finals"), 4: _("Quarter-finals")}
    return names.get(table_count) or _("Last %(count)d") % {"count": 2 * table_count}


def format_table_title(format: Format, entrant_count: int, round_number: int, table_number: int) -> str:
    """Such as `Winners' side · Semi-finals`, or `Round 3` where a round has no name."""
    round_label = _("Round %(number)s") % {"number": round_number}
    if not format.is_knockout:
        return f"{round_label} · {_get_table_label(table_number)}"
    [slot] = (slot for slot in build_bracket(format, entrant_count) if slot[:2] == (round_number, table_number))
    round_name = get_round_name(format, entrant_count, slot) or ("" if slot.section == Section.FINAL else round_label)
    return " · ".join(filter(None, [get_section_name(format, slot.section), round_name]))


def _get_table_label(table_number: int) -> str:
    return _("Table %(number)d") % {"number": table_number}
