"""The directories of tests/projects, on every backend."""

import pytest

from maklum_engine.referee.trial import find_trial_failure, play_trial
from maklum_sandbox.intake import read_path, read_upload
from tests.engine.referee.opponents import FirstPitPlayer
from tests.requirements import ROOT
from tests.sandbox.bot_factory import LONG_CLOCK
from tests.sandbox.real_projects.programs import query_bot

PROJECTS = ROOT / "tests/projects"
READY_NAMES = sorted(path.name for path in (PROJECTS / "ready").iterdir())
EXPECTED_PHRASES = {
    "cpp-2-gb-array": ["static data of 2048 MB", "memory limit of 256 MB"],
    "cpp-include-case": ["Board.h", "case-sensitive"],
    "java-missing-library": ["com.google.gson", "no package manager"],
    "node-reads-to-eof": ["end of its input", "line by line"],
    "python-multiprocessing": ["cannot start processes", "threads work"],
    "python-never-calls-run": ["without reading", "run(choose)"],
    "python-windows-data-path": ["Write data/book.txt", "use /"],
    "rust-missing-crate": ["rand", "no package manager"],
}


@pytest.mark.parametrize("name", READY_NAMES)
def test_working_project_passes_its_trial(any_backend, name):
    build, directory, language = any_backend.build_source(read_path(PROJECTS / "ready" / name))
    assert build.failure is None, build.log
    match = play_trial(any_backend.sandbox.get_player_factory(directory, language), FirstPitPlayer(), clock=LONG_CLOCK)
    assert find_trial_failure(match) is None


@pytest.mark.parametrize("name", READY_NAMES)
def test_submitted_zip_has_the_hash_and_recipe_of_its_directory(name, tmp_path):
    source = read_path(PROJECTS / "ready" / name)
    (tmp_path / "bot.zip").write_bytes(source.build_zip())
    with (tmp_path / "bot.zip").open("rb") as file:
        assert read_upload(file, "bot.zip") == source


@pytest.mark.parametrize("name", sorted(path.name for path in (PROJECTS / "failed").iterdir()))
def test_diagnosis_names_the_cause_and_the_change(any_backend, name):
    pit, reason = query_bot(any_backend, read_path(PROJECTS / "failed" / name))
    if name == "python-multiprocessing" and any_backend.sandbox.name == "none":
        assert pit  # `maklum check` lists processes among the limits that it did not test.
    else:
        assert [phrase for phrase in EXPECTED_PHRASES[name] if phrase not in str(reason).splitlines()[0]] == []
