"""Paths and data that tests share, and the check for external dependencies."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
VECTORS = [json.loads(line) for line in (ROOT / "tests/vectors.jsonl").read_text().splitlines()]


def require_dependency(dependency, description):
    """Return `dependency` if it is truthy. Otherwise skip the test, or fail it in CI."""
    if dependency:
        return dependency
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI must have {description}", pytrace=False)
    pytest.skip(f"needs {description}")
