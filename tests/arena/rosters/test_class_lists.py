"""Class lists as people save them, parsed without a database."""

import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.rosters.class_lists.rows import parse_class_list
from tests.arena.rosters.clients import CLASS_LISTS, build_workbook, save_workbook

SAMPLE_NAMES = "canvas.csv", "moodle.csv", "google-classroom.csv", "thai-registrar.csv"
SHEET_PART = "xl/worksheets/sheet1.xml"


def parse_people(content, choices=None, sheet=""):
    class_list = parse_class_list(content.encode() if isinstance(content, str) else content, choices or {}, sheet)
    assert (class_list.errors, class_list.layout.question) == ([], "")
    return [(row.student_id, row.name, row.email, row.section) for row in class_list.rows]


def write_rows(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def map_headers(rows, function):
    index = next(index for index, row in enumerate(rows) if all(row))
    return [*rows[:index], list(map(function, rows[index])), *rows[index + 1 :]]


def replace_parts(content, parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in ({name: source.read(name) for name in source.namelist()} | parts).items():
            target.writestr(name, data)
    return buffer.getvalue()


def build_raw_workbook(sheet_data, shared_string="id"):
    parts = {
        SHEET_PART: f"<worksheet><sheetData>{sheet_data}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{shared_string}</t></si></sst>",
    }
    return replace_parts(build_workbook(Sheet=[["id"]]), parts)


VARIANTS = {
    "semicolons": lambda rows: write_rows(rows, delimiter=";"),
    "separator hint": lambda rows: "sep=;\n" + write_rows(rows, delimiter=";"),
    "tabs": lambda rows: write_rows(rows, delimiter="\t"),
    "all quoted": lambda rows: write_rows(rows, quoting=csv.QUOTE_ALL),
    "carriage returns": lambda rows: write_rows(rows, lineterminator="\r"),
    "upper case": lambda rows: write_rows(map_headers(rows, str.upper)),
    "underscores": lambda rows: write_rows(map_headers(rows, lambda header: header.replace(" ", "_"))),
    "padding": lambda rows: write_rows([[f" {cell}\u00a0" for cell in row] for row in rows]),
    "title rows": lambda rows: write_rows([["AI 101; term 2, 2027"], ["Section", "1"], [], *rows]),
    "empty rows": lambda rows: write_rows([line for row in rows for line in (row, [], [""] * len(row))]),
    "total": lambda rows: write_rows([*rows, ["Total: 2"], ["รวมทั้งหมด", "2"]]),
    "repeated rows": lambda rows: write_rows([*rows, next(row for row in rows if all(row))]),
    "reversed columns": lambda rows: write_rows([row[::-1] for row in rows]),
    "title column": lambda rows: write_rows(
        [["คำนำหน้า" if all(row) and not any(map(str.isdigit, "".join(row[:2]))) else "", *row] for row in rows]
    ),
    "xlsx": lambda rows: build_workbook(List=rows),
    "second sheet": lambda rows: build_workbook(Notes=[["Name", "Room"], ["AI 101", "3"]], List=[[], *rows]),
}


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_each_way_of_saving_a_list_gives_the_same_people(name):
    content = (CLASS_LISTS / name).read_bytes()
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    expected_people = parse_people(content)

    results = {variant: parse_people(save_rows(rows)) for variant, save_rows in VARIANTS.items()}

    assert len(expected_people) == 2
    assert results == dict.fromkeys(VARIANTS, expected_people)


@pytest.mark.parametrize(
    "content",
    [
        "Student ID,Full Name,E-mail,Sec.\n0670001,Student One,S1@Example.org,1.0",
        "No.,ID,Title,Given name,Surname,University e-mail,Group\n7,0670001,Mr,Student,One,s1@example.org,1",
        "ที่,รหัสนิสิต,คำนำหน้า,ชื่อ,สกุล,อีเมล์,ตอนเรียน\n7,๐๖๗๐๐๐๑,นาย,Student,One,s1@example.org,1",
        "รหัสนักศึกษา (Student ID),ชื่อ - สกุล,,,อีเมล,กลุ่ม\n0670001,นาย,Student,One,s1@example.org,1",
        'ID,Student number,Name,Last name,Email,Class,Section\n7,"=""0670001""",Student One,One,s1@example.org,A,1',
        "student_id,name,email,section,Email 2,ชื่อเล่น\n'0670001,Student\u200b  One,s1@example.org,1,-,Ann",
    ],
)
def test_synonyms_and_extra_columns_give_the_same_person(content):
    assert parse_people(content) == [("0670001", "Student One", "s1@example.org", "1")]


def test_numeric_cells_have_no_decimal_point_and_are_reported():
    content = build_workbook(List=[["id", "name", "section"], [6700010000012, "One", 1.0]])

    assert parse_people(content) == [("6700010000012", "One", "", "1")]
    assert parse_class_list(content, {}).has_numeric_ids


def test_canvas_without_sis_columns_is_identified_by_its_own_id():
    content = b'Student,ID,Section,Team (41),Current Score\n  Points Possible,,,10,\n"One, Student",9001,A,7,70'

    (row,) = parse_class_list(content, {}).rows

    assert (row.student_id, row.name, row.team, row.lms_fields["ID"]) == ("", "Student One", "", "9001")


def test_moodle_username_does_not_name_an_account_of_this_site():
    content = b"First name,Last name,Username,ID number,Email address\nStudent,One,admin,,s1@example.org"

    (row,) = parse_class_list(content, {}).rows

    assert (row.username, row.lms_fields["Username"]) == ("", "admin")


@pytest.mark.parametrize(
    ("content", "question", "choices", "expected_person"),
    [
        ("id,ชื่อ (ไทย),Name\n1,หนึ่ง,One", "ชื่อ (ไทย), Name", {"Name": "name"}, ("1", "One", "", "")),
        ("id,Section,Group\n1,A,B", "ambiguous: Group", {"3": "ignore"}, ("1", "", "", "A")),
        ("Matrikel,Name\n1,One", "No column is a student id", {"Matrikel": "student_id"}, ("1", "One", "", "")),
    ],
)
def test_ambiguous_columns_are_asked_for(content, question, choices, expected_person):
    class_list = parse_class_list(content.encode(), {})

    assert question in class_list.layout.question
    assert class_list.rows == []
    assert parse_people(content, choices) == [expected_person]


def test_several_class_lists_in_a_workbook_need_a_choice_and_hidden_sheets_do_not_count():
    workbook = openpyxl.load_workbook(io.BytesIO(build_workbook(A=[["id"], ["1"]], B=[["id"], ["2"]])))
    with pytest.raises(ServiceError, match="contain a class list: A, B"):
        parse_people(save_workbook(workbook))
    assert parse_people(save_workbook(workbook), sheet="B") == [("2", "", "", "")]

    workbook["B"].sheet_state = "hidden"
    assert parse_people(save_workbook(workbook)) == [("1", "", "", "")]


def test_each_invalid_row_names_its_cause():
    rows = {
        "id: A spreadsheet converted this value to the number or date 6.70001E+11": ["6.70001E+11", "One"],
        "section: A spreadsheet converted this value to the number or date 2027": [
            "2",
            "Two",
            datetime.date(2027, 1, 2),
        ],
        "to the number or date 1.2345678901234": [12345678901234567890, "Three"],
        "formula error #REF!": ["4", "#REF!"],
        "s5 is not an email address": ["5", "Five", "", "s5"],
        "name has 201 characters": ["6", "x" * 201],
        "The role leader": ["7", "Seven", "", "", "leader"],
        "--- is not a student id": ["---"],
        "Printed on 7 Jan is not a student id": ["Printed on 7 Jan"],
    }
    content = build_workbook(List=[["id", "name", "section", "email", "role"], *rows.values()])

    errors = parse_class_list(content, {}).errors

    assert [error.row for error in errors] == list(range(2, len(rows) + 2))
    assert [text for text, error in zip(rows, errors, strict=True) if text not in error.message] == []


def test_unquoted_comma_is_an_error_and_does_not_shift_the_values():
    (error,) = parse_class_list(b"id,name,section\n1,One, Student,A", {}).errors

    assert "more cells than the header" in error.message


UNREADABLE_FILES = {
    "TIS-620": (lambda: "รหัส,ชื่อ\n1,หนึ่ง".encode("tis-620"), "Save it as CSV UTF-8 or XLSX"),
    "UTF-16": (lambda: "id\n1".encode("utf-16-le"), "not UTF-8"),
    "XLS": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "XLS workbook"),
    "truncated XLSX": (lambda: build_workbook(List=[["id"]])[:900], "not a valid XLSX"),
    "no header": (lambda: b"0670001,Student One", "no header row"),
    "unclosed quote": (lambda: b'id,name\n1,One\n2,"Two\n3,Three', "Row 3 is not valid CSV"),
    "large file": (lambda: b"id\n" * 600_000, "limit of 1500 KB"),
    "many rows": (lambda: b"id\n" * 10_001, "10000 rows"),
    "large part": (lambda: build_raw_workbook(" " * (17 << 20)), "16 MB when decompressed"),
    "distant cell": (lambda: build_raw_workbook('<row><c><v>1</v></c><c r="ZZ900"><v>1</v></c></row>'), "500 columns"),
    "large area": (lambda: build_raw_workbook(f'<row r="9000">{"<c><v>1</v></c>" * 60}</row>'), "500000 cells"),
    "repeated string": (
        lambda: build_raw_workbook('<row><c t="s"><v>0</v></c></row>' * 200, "x" * 100_000),
        "16 MB when decompressed",
    ),
}


@pytest.mark.parametrize("name", UNREADABLE_FILES)
def test_unreadable_or_oversized_file_names_its_cause(name):
    build_content, message = UNREADABLE_FILES[name]

    with pytest.raises(ServiceError, match=message):
        parse_class_list(build_content(), {})


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text('id,;"\n\r \t=1@ชื่อ\x1f'))
def test_any_text_gives_rows_or_a_message(text):
    try:
        class_list = parse_class_list(f"id,name\n{text}".encode(), {})
    except ServiceError as error:
        assert "CSV" in str(error)
    else:
        assert all((row.student_id + row.name).isprintable() for row in class_list.rows)
