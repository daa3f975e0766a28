"""Finds the file that a bot meant by a name that does not exist."""

import posixpath
import re
from collections.abc import Collection

from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_sandbox.diagnoses.locations import get_relative_path
from maklum_sandbox.intake.paths import quote_name

_PYTHON_ESCAPE = re.compile(r"\\x08|\\x07|\\x0c|\\x0b")
_ESCAPE_SOURCES = {r"\x08": r"\b", r"\x07": r"\a", r"\x0c": r"\f", r"\x0b": r"\v"}
"""In `"data\\book.txt"` with one backslash, Python reads a control character, which it prints in hexadecimal."""


def explain_missing_name(failure_type: FailureType, name: str, paths: Collection[str]) -> FailureReason:
    """`failure_type` is MISSING_FILE or MISSING_LIBRARY, and is kept if none of `paths` resembles `name`."""
    name = _PYTHON_ESCAPE.sub(lambda match: _ESCAPE_SOURCES[match[0]], name).replace("\\\\", "\\")
    relative_path = get_relative_path(name)
    values = {"name": quote_name(name.partition("/source/")[2] or name)}
    is_file = failure_type is FailureType.MISSING_FILE
    expected_paths = [relative_path.casefold(), *([] if is_file else [relative_path.replace(".", "/").casefold()])]

    def is_similar(path: str, expected_path: str) -> bool:
        folded_path = f"/{path.casefold()}"
        return any(form.endswith(f"/{expected_path}") for form in (folded_path, posixpath.splitext(folded_path)[0]))

    # A library's name may coincide with a file's, but a data file's directory may be wrong.
    for expected_path in [*expected_paths, *([posixpath.basename(expected_paths[0])] if is_file else [])]:
        if similar_paths := [path for path in paths if is_similar(path, expected_path)]:
            path = min(similar_paths, key=lambda path: (len(path), path))
            return FailureReason(
                FailureType.WRONG_PATH if is_file else FailureType.WRONG_NAME, values | {"path": quote_name(path)}
            )
    if not name.isascii() and any(map(_is_undecoded, paths)):
        return FailureReason(FailureType.FILE_NAME_ENCODING, values)
    return FailureReason(failure_type, values)


def _is_undecoded(path: str) -> bool:
    """A name that is not UTF-8 is read as cp437 from a zip, and with replacement characters from a tar."""
    return not path.isascii() and ("\ufffd" in path or path.encode("cp437", "ignore").decode("cp437") == path)
