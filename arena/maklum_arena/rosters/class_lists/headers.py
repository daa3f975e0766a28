"""The column headers that class lists use for each field, in English and Thai."""

import re
import unicodedata
from collections.abc import Iterator

from django.db import models
from django.utils.translation import gettext_lazy as _


class Field(models.TextChoices):
    STUDENT_ID = "student_id", _("student id")
    NAME = "name", _("full name")
    FIRST_NAME = "first_name", _("first name")
    MIDDLE_NAME = "middle_name", _("middle name")
    LAST_NAME = "last_name", _("last name")
    EMAIL = "email", _("email")
    SECTION = "section", _("section")
    TEAM = "team", _("team")
    USERNAME = "username", _("username on this site")
    ROLE = "role", _("role")


IDENTIFIER_FIELDS = frozenset({Field.STUDENT_ID, Field.EMAIL, Field.USERNAME})


def normalize_header(text: str) -> str:
    """`text` without letter case, spacing and punctuation."""
    characters = unicodedata.normalize("NFKC", text).casefold()
    return "".join(character for character in characters if unicodedata.category(character)[0] in "LMN")


def build_keys(headers: str) -> frozenset[str]:
    """The normalized forms of the comma-separated `headers`."""
    return frozenset(map(normalize_header, headers.split(",")))


THAI_FULL_NAME_KEYS = build_keys("ชื่อ-สกุล, ชื่อ-นามสกุล, ชื่อและนามสกุล, ชื่อ-ชื่อสกุล, ชื่อ-สกุลนักศึกษา, ชื่อ-นามสกุลนักศึกษา")
GROUP_KEYS = build_keys("group, groups, group name, group no, group number, กลุ่ม, กลุ่มที่, ชื่อกลุ่ม")
"""A group is a section, unless another column is; it may then be a team."""

_PRIMARY_KEYS = {
    Field.STUDENT_ID: build_keys(
        "student id, student no, student number, student code, student id number, student id no, id number, id no, "
        "SIS user id, SIS id, SID, std id, stu id, matriculation number, matric no, registration number, reg no, "
        "roll number, roll no, รหัสนักศึกษา, รหัสนิสิต, รหัสนักเรียน, รหัสผู้เรียน, รหัส นศ., รหัสประจำตัว, "
        "รหัสประจำตัวนักศึกษา, รหัสประจำตัวนิสิต, รหัสประจำตัวนักเรียน, เลขประจำตัว, เลขประจำตัวนักศึกษา, "
        "เลขประจำตัวนิสิต, เลขประจำตัวนักเรียน, หมายเลขประจำตัว, เลขทะเบียน, เลขทะเบียนนักศึกษา, หมายเลข ID"
    ),
    Field.NAME: THAI_FULL_NAME_KEYS
    | build_keys(
        "name, full name, student name, student's name, name-surname, name and surname, first name / last name, "
        "first name / surname, ชื่อ, ชื่อเต็ม, ชื่อนักศึกษา, ชื่อนิสิต, ชื่อนักเรียน"
    ),
    Field.FIRST_NAME: build_keys("first name, given name, given names, forename, first, ชื่อจริง, ชื่อต้น, ชื่อตัว"),
    Field.MIDDLE_NAME: build_keys("middle name, ชื่อกลาง"),
    Field.LAST_NAME: build_keys("last name, surname, family name, last, นามสกุล, สกุล"),
    Field.EMAIL: build_keys("email, email address, student email, mail, อีเมล, อีเมล์, อีเมลล์, ที่อยู่อีเมล"),
    Field.SECTION: build_keys(
        "section, sections, sec, section no, section number, section name, "
        "กลุ่มเรียน, ตอนเรียน, ตอน, ตอนที่, หมู่เรียน, เซคชั่น, เซกชัน"
    ),
    Field.TEAM: build_keys("team, team name, team no, team number, ทีม, ชื่อทีม, กลุ่มงาน"),
    Field.USERNAME: build_keys("username, ชื่อผู้ใช้, ชื่อผู้ใช้งาน"),
    Field.ROLE: build_keys("role, roles, บทบาท"),
}
_SECONDARY_KEYS = {
    Field.STUDENT_ID: build_keys("id, user id, code, รหัส"),
    Field.NAME: build_keys("student, display name, รายชื่อ, นักศึกษา, นิสิต, นักเรียน"),
    Field.SECTION: GROUP_KEYS | build_keys("class, ห้อง, ห้องเรียน, หมู่"),
}
_MAX_HEADER_LENGTH = 100


def match_header(header: str) -> tuple[Field, bool] | None:
    """The field that `header` names, and whether it is primary. A secondary header yields to a primary one."""
    if not 0 < len(header) <= _MAX_HEADER_LENGTH:
        return None
    for key in iterate_header_keys(header):
        for is_primary, keys_by_field in ((True, _PRIMARY_KEYS), (False, _SECONDARY_KEYS)):
            for field, keys in keys_by_field.items():
                if key in keys:
                    return field, is_primary
    is_email_header = "@" not in header and re.search(r"\be-?mail\b|อีเมล", header, re.IGNORECASE)
    return (Field.EMAIL, False) if is_email_header else None


def iterate_header_keys(header: str) -> Iterator[str]:
    """The whole header's key, then that of each part of a header such as `ชื่อ (Name)` or `รหัส / ID`."""
    yield normalize_header(header)
    yield from map(normalize_header, re.split(r"[(/\n]", header))
