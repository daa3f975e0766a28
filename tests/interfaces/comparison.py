"""Compares a public interface with its file in `snapshots/`.

After an intended change, regenerate the files and review their diff:

    UPDATE_SNAPSHOTS=1 scripts/test tests/interfaces
"""

import os
from difflib import unified_diff
from pathlib import Path

import pytest

SNAPSHOT_DIRECTORY = Path(__file__).with_name("snapshots")


def assert_matches_snapshot(name, actual_lines):
    path = SNAPSHOT_DIRECTORY / f"{name}.txt"
    actual_lines = list(actual_lines)
    assert actual_lines, f"snapshot {name!r} would be empty"
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(actual_lines) + "\n", encoding="utf-8")
    expected_lines = path.read_text("utf-8").splitlines()
    if difference := "\n".join(unified_diff(expected_lines, actual_lines, path.name, "actual", lineterm="")):
        pytest.fail(f"{difference}\nIf the change is intended, run with UPDATE_SNAPSHOTS=1.", pytrace=False)
