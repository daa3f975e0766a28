"""Each test runs a copy of the package, so that it has a separate cache and can edit `sowing.py`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import maklum_engine

# One seed reaches the store and ends the game, so the value shows which version of `sowing.py` was compiled.
SCRIPT = """
from maklum_engine.search import compiled
from maklum_engine.search.searcher import Searcher
state = [0] * 6 + [1, 48] + [0] * 7 + [48, 0, 0, 0]
value = Searcher(0, 100, compiled=True).search_position(state, 100).value
print("loaded" if compiled.run_iterative_deepening.stats.cache_hits else "compiled", value)
"""


@pytest.fixture
def package(tmp_path):
    source_directory = Path(maklum_engine.__file__).parent
    return shutil.copytree(source_directory, tmp_path / "maklum_engine", ignore=shutil.ignore_patterns("__pycache__"))


def start_search_process(package):
    directory = package.parent
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    environment |= {"HOME": str(directory / "home"), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT], cwd=directory, env=environment, stdout=subprocess.PIPE, text=True
    )


def read_output(process):
    return process.communicate()[0].strip()


def block_directory(directory):
    """Create a file at the path `directory`. Unlike permissions, this also prevents writes by root."""
    directory.touch()


def test_concurrent_processes_create_cache_that_source_change_invalidates(package):
    assert [
        read_output(process).split()[1] for process in [start_search_process(package), start_search_process(package)]
    ] == ["1.0", "1.0"]
    assert read_output(start_search_process(package)) == "loaded 1.0"

    sowing_path = package / "sowing.py"
    sowing_path.write_text(
        sowing_path.read_text().replace("    chooses_again = 0\n", "    chooses_again = 0\n    state[store] += 1\n")
    )
    assert read_output(start_search_process(package)) == "compiled 2.0"


def test_read_only_package_caches_in_home_directory(package):
    block_directory(package / "search/__pycache__")

    assert [read_output(start_search_process(package)) for _ in range(2)] == ["compiled 1.0", "loaded 1.0"]


def test_search_compiles_without_writable_cache_directory(package):
    block_directory(package / "search/__pycache__")
    block_directory(package.parent / "home")

    assert read_output(start_search_process(package)) == "compiled 1.0"
