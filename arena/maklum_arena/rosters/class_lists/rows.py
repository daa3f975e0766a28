"""Parses a class list into one row for each person, with the errors of each row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.rosters.class_lists.cells import (
    clean_field,
    is_email,
    normalize_number,
    read_cell,
    read_role,
    read_student_id,
)
from maklum_arena.rosters.class_lists.columns import Column, Layout, build_layout
from maklum_arena.rosters.class_lists.headers import (
    THAI_FULL_NAME_KEYS,
    Field,
    build_keys,
    iterate_header_keys,
    normalize_header,
)
from maklum_arena.rosters.class_lists.tables import read_table
from maklum_arena.teams.services.names import clean_team_name

_MAX_LMS_VALUE_LENGTH = 254
_SUMMARY_KEYS = build_keys("Points Possible, Date, Due date, Points, Class average, Average, Overall average")
_TOTAL = re.compile(r"(total|รวม|จำนวน)(ทั้ง|จำนวน|นักศึกษา|นิสิต|นักเรียน|[\s:\d]|$)", re.IGNORECASE)
_BARE_STUDENT_ID = re.compile(r"\w[\w.@+/-]*|\d[\d ]*")  # Excludes a note or a footer in the id column.
_CANVAS_TEST_STUDENT_KEYS = frozenset({"studenttest", "teststudent"})
_TITLE_KEYS = build_keys("นาย, นาง, นางสาว, น.ส., ด.ช., ด.ญ., เด็กชาย, เด็กหญิง, Mr, Mrs, Ms, Miss")


@dataclass
class Row:
    """An empty value means that the file does not state it."""

    number: int
    student_id: str = ""
    name: str = ""
    email: str = ""
    section: str = ""
    team: str = ""
    username: str = ""
    role: str = ""
    lms_fields: dict[str, str] = field(default_factory=dict)

    @property
    def has_identifier(self) -> bool:
        return bool(self.student_id or self.email or self.username or self.lms_fields.get("ID"))


@dataclass(frozen=True, order=True)
class RowError:
    row: int
    message: str


@dataclass
class ClassList:
    layout: Layout
    rows: list[Row] = field(default_factory=list)
    """Empty while `layout` has a question."""
    errors: list[RowError] = field(default_factory=list)
    skipped_rows: list[int] = field(default_factory=list)
    """The numbers of the rows that are not empty but describe no person, such as totals."""
    has_numeric_ids: bool = False


def parse_class_list(content: bytes, choices: Mapping[str, str], sheet: str = "") -> ClassList:
    """Raises ServiceError if the file as a whole is unreadable. See `build_layout` for `choices`."""
    table = read_table(content, sheet)
    layout = build_layout(table, choices)
    class_list = ClassList(layout)
    if layout.question:
        return class_list
    id_column = next((column for column in layout.columns if column.field == Field.STUDENT_ID), None)
    header_cells = table[layout.header_row_index]
    for number, cells in enumerate(table[layout.header_row_index + 1 :], layout.header_row_index + 2):
        if not any(str(cell).strip() for cell in cells):
            continue
        try:
            row = None if cells == header_cells or _is_total(cells) else _parse_row(number, cells, layout)
        except ServiceError as error:
            class_list.errors.append(RowError(number, str(error)))
            continue
        if row is None:
            class_list.skipped_rows.append(number)
        else:
            class_list.rows.append(row)
            class_list.has_numeric_ids |= bool(id_column) and isinstance(_get_cell(cells, id_column), int | float)
    return class_list


def _is_total(cells: Sequence[object]) -> bool:
    texts = [text for cell in cells if (text := str(cell).strip())]
    return _TOTAL.match(texts[0]) is not None and not any("@" in text for text in texts)


def _parse_row(number: int, cells: Sequence[object], layout: Layout) -> Row | None:
    """None if the row describes no person."""
    if any(str(cell).strip() for cell in cells[len(layout.columns) :]):
        raise ServiceError(
            _("The row has more cells than the header. Put quotation marks around a value with a comma.")
        )
    values = dict.fromkeys(Field, "")
    lms_fields = {}
    for column in layout.columns:
        if column.field or column.lms_key:
            text = _read_column(cells, column, layout)
            if column.field:
                values[column.field] = text
            if column.lms_key and text:
                lms_fields[column.lms_key] = text
    if any(len(value) > _MAX_LMS_VALUE_LENGTH for value in lms_fields.values()):
        raise ServiceError(_("A value has more than %(limit)d characters.") % {"limit": _MAX_LMS_VALUE_LENGTH})
    if layout.source == "canvas":
        if normalize_header(values[Field.NAME]) in _CANVAS_TEST_STUDENT_KEYS and not values[Field.STUDENT_ID]:
            return None
        last_name, _separator, first_name = values[Field.NAME].partition(",")
        values[Field.NAME] = f"{first_name} {last_name}"
        if is_email(login := lms_fields.get("SIS Login ID", "")):
            values[Field.EMAIL] = values[Field.EMAIL] or login
    row = Row(
        number,
        student_id=clean_field("student_id", values[Field.STUDENT_ID]),
        name=clean_field("name", _join_name(values)),
        email=clean_field("email", values[Field.EMAIL]),
        section=clean_field("section", normalize_number(values[Field.SECTION])),
        team=values[Field.TEAM] and clean_team_name(normalize_number(values[Field.TEAM])),
        username=values[Field.USERNAME],
        role=values[Field.ROLE] and read_role(values[Field.ROLE]),
        lms_fields=lms_fields,
    )
    has_only_id = row.student_id and not (row.name or row.email or row.username)
    if has_only_id and not _BARE_STUDENT_ID.fullmatch(row.student_id):
        message = _("%(value)s is not a student id. Delete this row, or give the student's name.")
        raise ServiceError(message % {"value": row.student_id})
    is_named = row.name and normalize_header(row.name) not in _SUMMARY_KEYS
    return row if row.has_identifier or is_named else None


def _read_column(cells: Sequence[object], column: Column, layout: Layout) -> str:
    try:
        text = read_cell(_get_cell(cells, column))
        if column.field == Field.STUDENT_ID:
            return read_student_id(text)
        if column.field == Field.NAME and not THAI_FULL_NAME_KEYS.isdisjoint(iterate_header_keys(column.header)):
            # Registrars merge this header over three columns: the title, the first name and the last name.
            parts = [] if normalize_header(text) in _TITLE_KEYS else [text]
            for next_column in layout.columns[column.number : column.number + 2]:
                if next_column.header or next_column.field:
                    break
                parts.append(read_cell(_get_cell(cells, next_column)))
            return " ".join(parts)
    except ServiceError as error:
        raise ServiceError(f"{column.header or column.number}: {error}") from None
    return text


def _get_cell(cells: Sequence[object], column: Column | None) -> object:
    return cells[column.number - 1] if column and column.number <= len(cells) else ""


def _join_name(values: Mapping[Field, str]) -> str:
    """Beside a last name column, `Name` or `ชื่อ` may be the first name or the full name."""
    name, last_name = values[Field.NAME].strip(), values[Field.LAST_NAME]
    if name and (values[Field.FIRST_NAME] or name.endswith(f" {last_name}")):
        return name
    return f"{name or values[Field.FIRST_NAME]} {values[Field.MIDDLE_NAME]} {last_name}"
