"""Finds a table's header row, and decides which column contains which field."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.rosters.class_lists.headers import (
    GROUP_KEYS,
    IDENTIFIER_FIELDS,
    Field,
    build_keys,
    match_header,
    normalize_header,
)

type Table = Sequence[Sequence[object]]
type Source = Literal["canvas", "moodle", "other"]

MAX_HEADER_ROW = 50
IGNORE = "ignore"

_CANVAS_FIELDS = {"student": Field.NAME, "sisuserid": Field.STUDENT_ID, "section": Field.SECTION}
_CANVAS_HEADERS = "Student", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section"
_MOODLE_HEADERS = "First name", "Last name", "ID number", "Email address", "Username"
_MOODLE_ONLY_KEYS = build_keys("ID number, Groups, Institution, Last downloaded from this course")


@dataclass(frozen=True)
class Header:
    row_index: int = 0
    fields: frozenset[Field] = frozenset()

    @property
    def has_identifier(self) -> bool:
        return not self.fields.isdisjoint(IDENTIFIER_FIELDS)

    @property
    def score(self) -> tuple[bool, int]:
        return self.has_identifier, len(self.fields)


@dataclass
class Column:
    number: int
    header: str
    field: Field | None = None
    is_ambiguous: bool = False
    lms_key: str = ""
    """The key of its values in `Membership.lms_fields`."""
    example: str = ""


@dataclass
class Layout:
    header_row_index: int
    source: Source
    columns: list[Column]

    @property
    def question(self) -> str:
        """What the user must decide before the rows can be read, or an empty string."""
        if headers := [column.header or str(column.number) for column in self.columns if column.is_ambiguous]:
            message = _("These columns are ambiguous: %(headers)s. Choose the field of each, or ignore it.")
            return message % {"headers": ", ".join(headers)}
        if self.source != "canvas" and IDENTIFIER_FIELDS.isdisjoint(column.field for column in self.columns):
            return _(
                "No column is a student id, an email or a username. Choose one: a name does not identify a student."
            )
        return ""


def find_header(table: Table) -> Header:
    """The first of the rows that name the most fields."""
    headers = [
        Header(index, frozenset(match[0] for cell in row if isinstance(cell, str) and (match := match_header(cell))))
        for index, row in enumerate(table[:MAX_HEADER_ROW])
    ]
    return max(headers, key=lambda header: header.score, default=Header())


def build_layout(table: Table, choices: Mapping[str, str]) -> Layout:
    """`choices` maps a column's header or number to a field's name or to IGNORE, and overrides the detection."""
    header = find_header(table)
    if not header.fields:
        raise ServiceError(
            _("The file has no header row. Add one that names its columns, such as student_id, name, email, section.")
        )
    header_cells = table[header.row_index]
    columns = [Column(number, str(cell).strip()) for number, cell in enumerate(header_cells, 1)]
    for column in columns:
        cells = (row[column.number - 1] for row in table[header.row_index + 1 :] if len(row) >= column.number)
        column.example = next(filter(None, (str(cell).strip().removesuffix(".0") for cell in cells)), "")
    source = _detect_source({normalize_header(column.header) for column in columns})
    _assign_lms_keys(columns, source)
    chosen_numbers = _apply_choices(columns, choices)
    _detect_fields([column for column in columns if column.number not in chosen_numbers], columns, source)
    fields = [column.field for column in columns if column.field]
    for column in columns:
        column.is_ambiguous |= column.field is not None and fields.count(column.field) > 1
    return Layout(header.row_index, source, columns)


def _detect_source(keys: set[str]) -> Source:
    if {"student", "id"} <= keys and not keys.isdisjoint({"sisuserid", "sisloginid"}):
        return "canvas"
    # Without the right to read SIS data, Canvas omits both SIS columns.
    if {"student", "id", "section"} <= keys and not keys.isdisjoint({"currentscore", "finalscore"}):
        return "canvas"
    if {"firstname", "emailaddress"} <= keys and not keys.isdisjoint(_MOODLE_ONLY_KEYS):
        return "moodle"
    return "other"


def _assign_lms_keys(columns: list[Column], source: Source) -> None:
    headers = {"canvas": _CANVAS_HEADERS, "moodle": _MOODLE_HEADERS, "other": ()}[source]
    lms_keys = {normalize_header(header): header for header in headers}
    for column in columns:
        column.lms_key = lms_keys.pop(normalize_header(column.header), "")


def _apply_choices(columns: list[Column], choices: Mapping[str, str]) -> set[int]:
    """Return the numbers of the columns that `choices` names."""
    chosen_numbers = set()
    for name, field in choices.items():
        matches = [column for column in columns if name == str(column.number)] or [
            column for column in columns if name == column.header
        ]
        if not matches or field not in (*Field.values, IGNORE):
            message = _("Cannot use column %(name)s as %(field)s. Name a column of the file, and one of %(fields)s.")
            raise ServiceError(message % {"name": name, "field": field, "fields": ", ".join([*Field.values, IGNORE])})
        for column in matches:
            column.field = None if field == IGNORE else Field(field)
            chosen_numbers.add(column.number)
    return chosen_numbers


def _detect_fields(open_columns: list[Column], all_columns: list[Column], source: Source) -> None:
    """Set the field of each of `open_columns`, unless the user chose another column for that field."""
    chosen_fields = {column.field for column in all_columns}
    candidates: dict[tuple[Field, bool], list[Column]] = defaultdict(list)
    for column in open_columns:
        if (match := _match_column(column, source)) and match[0] not in chosen_fields:
            candidates[match].append(column)
    for (field, is_primary), columns in candidates.items():
        if is_primary or (field, True) not in candidates:
            for column in [column for column in columns if column.example] or columns[:1]:
                column.field = field
    fields = {column.field for column in all_columns}
    for column in open_columns:
        if normalize_header(column.header) in GROUP_KEYS and column.example and Field.TEAM not in fields:
            column.is_ambiguous = column.field is None


def _match_column(column: Column, source: Source) -> tuple[Field, bool] | None:
    if source == "canvas" and column.lms_key:
        field = _CANVAS_FIELDS.get(normalize_header(column.lms_key))
        return (field, True) if field else None
    # Each other column of a Canvas gradebook is an assignment such as `Team (4101)`, unless the user added it.
    if source == "canvas" and column.header.endswith(")"):
        return None
    if source == "moodle" and (column.lms_key == "Username" or column.header.endswith(")")):
        return None  # Moodle's username is not this site's, and `(Real)` ends the header of a grade.
    return match_header(column.header)
