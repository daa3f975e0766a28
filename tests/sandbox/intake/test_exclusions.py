import json

import pytest

from maklum_engine.record import build_match_record
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from maklum_platform.replay_file import write_replay_file
from maklum_sandbox.intake import MAX_FILES, read_path
from tests.engine.referee.opponents import FirstPitPlayer
from tests.sandbox.intake.test_uploads import add_prefix, create_tar, create_zip, read_source

BOT_FILES = {"bot.py": b"import engine\n", "engine.py": b"DEPTH = 3\n"}
RELEASED_REPLAY = b"""<!doctype html>
<html lang="en-us">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src data: \
'sha256-n4bQgYhMfWWaL+qgxVrQFaO/TxsrC4Is0V1sFbDwCgg='; style-src data:; font-src data:; img-src data:">
  <title>a 1-0 house:random</title>
"""


@pytest.fixture(params=["zip", "wrapped-tar", "directory"])
def read_project(request, tmp_path_factory):
    def read_project(files):
        if request.param != "directory":
            return read_source(
                create_zip(files) if request.param == "zip" else create_tar(add_prefix("project/", files))
            )
        directory = tmp_path_factory.mktemp("project")
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content)
        return read_path(directory)

    return read_project


@pytest.fixture(scope="module")
def played_match():
    return play_match(FirstPitPlayer(), FirstPitPlayer(), Terms(pairs=1))


def test_generated_replays_do_not_change_files_or_hash(read_project, played_match, tmp_path):
    write_replay_file(played_match, ["a", "b"], tmp_path / "replay")
    replays = {
        "m.html": (tmp_path / "replay").read_bytes(),
        "games/no-suffix": (tmp_path / "replay").read_bytes(),
        "released.html": RELEASED_REPLAY,
        "windows.html": RELEASED_REPLAY.replace(b"\n", b"\r\n"),
    }
    source = read_project(BOT_FILES | replays)
    assert source.files == sorted(BOT_FILES)
    assert source.sha256 == read_project(BOT_FILES).sha256


def test_replay_beside_the_project_directory_does_not_change_paths(read_project):
    assert read_project(add_prefix("src/", BOT_FILES) | {"m.html": RELEASED_REPLAY}).files == sorted(BOT_FILES)


@pytest.mark.parametrize("indent", [None, 2])
def test_match_record_is_excluded_unless_the_source_mentions_json(read_project, played_match, indent):
    record = {"games/1.json": json.dumps(build_match_record(played_match, ["a", "b"]), indent=indent).encode()}
    assert read_project(BOT_FILES | record).sha256 == read_project(BOT_FILES).sha256
    assert "games/1.json" in read_project(BOT_FILES | record | {"engine.py": b"import json\n"}).files


@pytest.mark.parametrize(
    "files",
    [
        {"book.html": b"<!doctype html>\n<table></table>", "book.json": b'{"format": "book", "pits": [1]}'},
        {"target/__init__.py": b"", "target/select.py": b"pass"},
        {"venv/__init__.py": b"", "venv/lib/tables.py": b"pass"},
        {"pom.xml": b"<project/>", "src/target/Aim.java": b"class Aim {}", "targets/a.txt": b""},
    ],
    ids=["data-files", "target-package", "venv-package", "target-below-project-file"],
)
def test_project_files_named_like_generated_files_are_included(read_project, files):
    assert read_project(BOT_FILES | files).files == sorted(BOT_FILES | files)


@pytest.mark.parametrize(
    ("project_files", "generated_files"),
    [
        ([], ["venv/pyvenv.cfg", "venv/lib/main.py"]),
        ([], ["my env/pyvenv.cfg", "my env/Lib/site-packages/main.py"]),
        (["env.txt", "env-notes/a.txt"], ["env/conda-meta/history", "env/lib/main.py"]),
        ([], ["venv/bin/activate", "venv/lib/main.py"]),
        ([], ["out/CACHEDIR.TAG", "out/debug/CACHEDIR.TAG", "out/release/bot"]),
        (["Cargo.toml"], ["target/release/bot"]),
        (["tools/pom.xml"], ["tools/target/generated/Main.java"]),
        ([], ["pyvenv.cfg", "bin/activate", "lib/python3.15/site-packages/main.py"]),
    ],
    ids=["venv", "any-name", "conda", "virtualenv", "cache-tag", "cargo", "maven", "environment-at-root"],
)
def test_environments_and_build_output_are_excluded(read_project, project_files, generated_files):
    source = read_project(BOT_FILES | dict.fromkeys(project_files + generated_files, b"content"))
    assert source.files == sorted([*BOT_FILES, *project_files])


def test_environment_files_do_not_count_toward_the_file_limit():
    environment = {f"env/lib/{index}.py": b"" for index in range(MAX_FILES + 1)} | {"env/pyvenv.cfg": b""}
    assert read_source(create_tar(environment | BOT_FILES)).files == sorted(BOT_FILES)


def test_symlinks_in_and_to_an_environment_are_ignored(tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/pyvenv.cfg").touch()
    (tmp_path / "env/python").symlink_to("missing")
    (tmp_path / "venv").symlink_to("env")
    (tmp_path / "bot.py").write_text("pass")
    assert read_path(tmp_path).files == ["bot.py"]
