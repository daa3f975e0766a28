"""Reads the table of cells that contains the class list from a CSV or XLSX file."""

import csv
import io
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from xml.parsers.expat import ExpatError

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.rosters.class_lists.columns import MAX_HEADER_ROW, Table, find_header
from maklum_arena.rosters.class_lists.limits import (
    MAX_FILE_KB,
    MAX_ROW_COUNT,
    require_decompressed_size,
    require_table_size,
    require_workbook_size,
)

_ZIP_SIGNATURE = b"PK\x03\x04"
_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # XLS, and XLSX with a password.
_DELIMITERS = ",;\t|"
_WORKBOOK_ERRORS = (
    CalamineError,
    ExpatError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,  # zipfile raises it for an encrypted part or an unknown compression method.
)


class SheetChoiceError(ServiceError):
    """The `sheet` parameter must be one of `sheet_names`."""

    def __init__(self, sheet_names: Sequence[str]) -> None:
        message = _("Choose the sheet to import. These contain a class list: %(names)s.")
        super().__init__(message % {"names": ", ".join(sheet_names)})
        self.sheet_names = sheet_names


def read_table(content: bytes, sheet: str = "") -> Table:
    """`sheet` names a workbook's sheet, and is needed only if several contain a class list."""
    if len(content) > MAX_FILE_KB * 1024:
        raise ServiceError(_("The file is over the limit of %(limit)d KB.") % {"limit": MAX_FILE_KB})
    if content.startswith(_COMPOUND_FILE_SIGNATURE):
        raise ServiceError(_("The file is an XLS workbook, or has a password. Save it as CSV UTF-8 or XLSX."))
    if not content.startswith(_ZIP_SIGNATURE):
        return _read_csv(content)
    tables = _read_sheets(content)
    headers = {name: find_header(table) for name, table in tables.items()}
    names = [name for name, header in headers.items() if header.has_identifier]
    if sheet in tables:
        return tables[sheet]
    if len(names) > 1 or (sheet and names):
        raise SheetChoiceError(names)
    return max(tables.values(), key=lambda table: find_header(table).score, default=[])


def _read_csv(content: bytes) -> Table:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _build_encoding_error() from None
    if "\0" in text:
        raise _build_encoding_error()

    def score_delimiter(delimiter: str) -> tuple[bool, int]:
        # csv.Sniffer is misled by title rows, so the header decides.
        lines = io.StringIO(text[: csv.field_size_limit()], newline="")
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return find_header(list(islice(rows, MAX_HEADER_ROW))).score

    delimiter = max(_DELIMITERS, key=score_delimiter)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    table: list[list[str]] = []
    try:
        for row in islice(reader, MAX_ROW_COUNT + 1):
            table.append(row)
    except csv.Error as error:
        message = _("Row %(row)d is not valid CSV (%(error)s). Check its quotation marks.")
        raise ServiceError(message % {"row": len(table) + 1, "error": error}) from None
    require_table_size(len(table), max(map(len, table), default=0), sum(map(len, table)))
    return table


def _build_encoding_error() -> ServiceError:
    return ServiceError(_("The file is not UTF-8 text. Save it as CSV UTF-8 or XLSX."))


def _read_sheets(content: bytes) -> dict[str, Table]:
    """The visible worksheets, by name."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            archive.getinfo("xl/workbook.xml")  # calamine also reads other formats, which the limits do not cover.
            require_workbook_size(archive)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            tables: dict[str, Table] = {}
            cell_count = text_length = 0  # Counted again, because many sheets can refer to one part.
            for sheet in workbook.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                    cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    tables[sheet.name] = cells.to_python(skip_empty_area=False, preserve_errors=True)
                    cell_count += cells.height * cells.width
                    text_length += sum(len(cell) for row in tables[sheet.name] for cell in row if isinstance(cell, str))
                    require_table_size(cells.height, cells.width, cell_count)
                    require_decompressed_size(text_length)
            return tables
    except _WORKBOOK_ERRORS:
        raise ServiceError(_("The file is not a valid XLSX workbook. Save it as CSV UTF-8 or XLSX.")) from None
