"""Converts and validates the value of one roster field, from a file's cell or from a form."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _
from python_calamine import CellError

from maklum_arena.common.csv_files import unescape_formula
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Membership
from maklum_arena.rosters.class_lists.headers import build_keys, normalize_header

_INVISIBLE_CHARACTERS = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_ROUNDED_NUMBER = re.compile(r"\dE\+\d+|\d[.,]\d+E\+?\d+|\d{1,3}(,\d{3})+(\.0+)?", re.IGNORECASE)
_MAX_EXACT_NUMBER = 10**15  # Spreadsheets store 15 significant digits.
_ROLE_KEYS = {
    Membership.Role.STUDENT: build_keys("student, learner, นักศึกษา, นิสิต, นักเรียน, ผู้เรียน"),
    Membership.Role.ASSISTANT: build_keys("assistant, TA, teaching assistant, non-editing teacher, ผู้ช่วยสอน"),
    Membership.Role.INSTRUCTOR: build_keys("instructor, teacher, ผู้สอน, อาจารย์, ครู"),
}


def clean_text(text: str) -> str:
    """`text` in NFC, with single spaces and no invisible characters."""
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE_CHARACTERS.sub("", text)).split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise ServiceError(_("The value contains a control character."))
    return text


def read_cell(cell: object) -> str:
    """The text of a CSV or XLSX cell, without the escapes that keep it text in a spreadsheet."""
    match cell:
        case str():
            text = clean_text(cell)
            if formula := _TEXT_FORMULA.fullmatch(text):
                return formula[1].strip()
            return "" if text == "-" else unescape_formula(text)
        case bool():
            return str(cell).upper()
        case int() | float() if abs(cell) < _MAX_EXACT_NUMBER:
            return f"{cell:.15g}"
        case CellError():
            raise ServiceError(_("The cell contains the formula error %(value)s.") % {"value": cell.value})
    raise _build_conversion_error(str(cell))


def read_student_id(text: str) -> str:
    if _ROUNDED_NUMBER.fullmatch(text):
        raise _build_conversion_error(text)
    return normalize_number(text.removeprefix("'"))


def normalize_number(text: str) -> str:
    """A whole number such as `๐๑` or `01.0` becomes `01`. Any other `text` is unchanged."""
    number = re.fullmatch(r"(\d+)(\.0+)?", text)
    return "".join(str(int(digit)) for digit in number[1]) if number else text


def read_role(text: str) -> str:
    for role, keys in _ROLE_KEYS.items():
        if normalize_header(text) in keys:
            return role.value
    raise ServiceError(_("The role %(role)s is not student, assistant or instructor.") % {"role": text[:40]})


def clean_field(field_name: str, text: str) -> str:
    """The value to store in the text field `field_name` of Membership."""
    text = clean_text(text.lower() if field_name == "email" else text)
    field = Membership._meta.get_field(field_name)
    max_length: int = field.max_length  # type: ignore[union-attr,assignment]
    if len(text) > max_length:
        message = _("The %(field)s has %(length)d characters, over the limit of %(limit)d.")
        raise ServiceError(message % {"field": field.verbose_name, "length": len(text), "limit": max_length})  # type: ignore[union-attr]
    if field_name == "email" and text and not is_email(text):
        raise ServiceError(_("%(value)s is not an email address.") % {"value": text})
    return text


def is_email(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return True


def _build_conversion_error(value: str) -> ServiceError:
    message = _("A spreadsheet converted this value to the number or date %(value)s. Format the column as text.")
    return ServiceError(message % {"value": value})
