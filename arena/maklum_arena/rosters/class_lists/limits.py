"""Size limits of a class list, including those that bound the memory that reading an XLSX file allocates."""

import re
import zipfile
from xml.parsers import expat

from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError

# The preview posts the file back in Base64, within Django's limit of 2.5 MB for form fields.
MAX_FILE_KB = 1500
MAX_DECOMPRESSED_MB = 16
MAX_ROW_COUNT = 10_000
MAX_COLUMN_COUNT = 500
MAX_CELL_COUNT = 500_000

_MAX_DECOMPRESSED_BYTES = MAX_DECOMPRESSED_MB << 20
_CELL_REFERENCE = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")


def require_table_size(row_count: int, column_count: int, cell_count: int) -> None:
    if row_count > MAX_ROW_COUNT or column_count > MAX_COLUMN_COUNT or cell_count > MAX_CELL_COUNT:
        message = _(
            "The file exceeds the limit of %(rows)d rows, %(columns)d columns or %(cells)d cells. "
            "Delete the rows and columns that are not part of the class list."
        )
        raise ServiceError(message % {"rows": MAX_ROW_COUNT, "columns": MAX_COLUMN_COUNT, "cells": MAX_CELL_COUNT})


def require_workbook_size(archive: zipfile.ZipFile) -> None:
    """calamine allocates the whole rectangle that a sheet's values span, and copies a shared string into each cell.

    A failed allocation aborts the process, so both are measured first. Raises ExpatError or ValueError for invalid XML.
    """
    require_decompressed_size(sum(part.file_size for part in archive.infolist()))
    scanner = _WorkbookScanner()
    for part in archive.infolist():
        content = archive.read(part)
        if re.search(rb"sheetData|[<:]sst[\s>]", content):
            scanner.scan_part(content)
    lengths = scanner.shared_string_lengths
    require_decompressed_size(sum(lengths[index] for index in scanner.shared_string_uses if index < len(lengths)))


def require_decompressed_size(byte_count: int) -> None:
    if byte_count > _MAX_DECOMPRESSED_BYTES:
        message = _("The workbook exceeds %(limit)d MB when decompressed. Save only the class list's sheet.")
        raise ServiceError(message % {"limit": MAX_DECOMPRESSED_MB})


class _WorkbookScanner:
    def __init__(self) -> None:
        self.shared_string_lengths: list[int] = []
        self.shared_string_uses: list[int] = []
        self._row = self._column = self._height = self._width = self._earlier_cell_count = 0
        self._is_shared_string_cell = False
        self._text: list[str] = []

    def scan_part(self, content: bytes) -> None:
        self._earlier_cell_count += self._height * self._width
        self._row = self._column = self._height = self._width = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start_element, self._end_element
        parser.CharacterDataHandler = self._text.append
        parser.StartDoctypeDeclHandler = self._reject_doctype
        parser.Parse(content, True)

    def _reject_doctype(self, *_arguments: object) -> None:
        raise ValueError("XLSX does not allow a document type declaration.")

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        match name.rpartition(":")[2]:
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "c":
                self._is_shared_string_cell = attributes.get("t") == "s"
                self._column += 1
                if "r" in attributes:
                    self._row, self._column = _parse_cell_reference(attributes["r"])
            case "v" | "is":  # A cell that has only a style allocates nothing.
                self._text.clear()
                self._height, self._width = max(self._height, self._row), max(self._width, self._column)
                require_table_size(self._height, self._width, self._earlier_cell_count + self._height * self._width)
            case "si":
                self._text.clear()
            case "sst" if self.shared_string_lengths:
                raise ValueError("The workbook has two tables of shared strings.")
            case "sst":
                require_decompressed_size(int(attributes.get("uniqueCount", 0)))

    def _end_element(self, name: str) -> None:
        match name.rpartition(":")[2]:
            case "si":
                self.shared_string_lengths.append(sum(map(len, self._text)))
            case "v" if self._is_shared_string_cell:
                self.shared_string_uses.append(max(0, int("".join(self._text) or 0)))


def _parse_cell_reference(reference: str) -> tuple[int, int]:
    """The row and column numbers of a reference such as `AB12`."""
    parts = _CELL_REFERENCE.fullmatch(reference)
    if parts is None:
        raise ValueError(f"Invalid cell reference: {reference[:20]!r}")
    column = 0
    for letter in parts[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(parts[2]), column
