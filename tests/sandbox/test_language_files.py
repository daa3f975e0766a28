"""An operator adds a language with one file."""

import re
from contextlib import closing

import pytest
from pygments.lexers import get_lexer_by_name

from maklum_engine.messages import InputError
from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.docker.client import create_client, get_image_name
from maklum_sandbox.images import build_images
from maklum_sandbox.intake.planners import PLANNERS
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.languages.definition import ENTRY_RULES
from maklum_sandbox.languages.registry import BUILTIN_DIRECTORY
from tests.requirements import ROOT
from tests.sandbox.bot_factory import BotFactory, create_source
from tests.sandbox.real_projects.programs import query_bot

OPERATOR_DIRECTORY = ROOT / "tests/languages"
PERL_FILES = {
    "tiger.pl": 'use Pit;\n$| = 1;\nprint "ready\\n";\n<STDIN> for 1 .. 3;\nprint "sow $Pit::PIT\\n";',
    "Pit.pm": "$Pit::PIT = 5;",
}
MINIMAL_FILE = 'title = "Shell"\nsuffixes = [".sh"]\ntools = ["bash"]\nrun.command = "bash {entry}"\n'


@pytest.fixture
def write_language(tmp_path, monkeypatch):
    def write_language(text, name="shell"):
        (tmp_path / "languages").mkdir()
        (tmp_path / f"languages/{name}.toml").write_text(text)
        monkeypatch.setenv("MAKLUM_LANGUAGES", str(tmp_path / "languages"))

    return write_language


@pytest.fixture
def perl_backend(any_backend, monkeypatch):
    monkeypatch.setenv("MAKLUM_LANGUAGES", str(OPERATOR_DIRECTORY))
    if any_backend.sandbox.name != "docker":
        yield any_backend
        return
    build_images(["perl"], "maklum-test-base:latest", network="none")
    yield any_backend
    with closing(create_client()) as api:
        api.remove_image(get_image_name("perl"), force=True)


def test_added_language_plays_and_is_diagnosed(perl_backend):
    assert query_bot(perl_backend, PERL_FILES) == (5, None)
    assert "Fix line 2 of bot.pl: no" in str(query_bot(perl_backend, {"a.PL": "\ndie 'no';"})[1])
    assert "library Fast.pm is missing" in str(query_bot(perl_backend, {"a.pl": "use Fast;"})[1])


def test_manual_shows_the_tested_file():
    assert (OPERATOR_DIRECTORY / "perl.toml").read_text() in (ROOT / "docs/languages.md").read_text("utf-8")


def test_every_builtin_file_is_registered_with_a_kit_and_a_lexer():
    assert sorted(LANGUAGES) == sorted(path.stem for path in BUILTIN_DIRECTORY.glob("*.toml"))
    assert all(language.kit and get_lexer_by_name(language.lexer) for language in LANGUAGES.values())
    assert tuple(PLANNERS) == ENTRY_RULES


def test_build_gets_a_private_copy_of_the_compiler_cache(write_language, open_test_sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_language(f"""{MINIMAL_FILE}
        environment.CACHE = "{{cache}}"
        build.cache_command = "bash -c 'echo clean >$CACHE/library'"
        build.command = "bash {{entry}}" """)
    script = "cat $CACHE/library; echo changed >$CACHE/library; (echo changed >/cache/library) 2>/dev/null; true"
    with open_test_sandbox("bubblewrap") as sandbox:
        logs = [BotFactory(sandbox, tmp_path).build_bot({"bot.sh": script})[0].log for _ in range(2)]
    assert logs == ["clean\n", "clean\n"]


def test_operator_file_replaces_the_builtin_one(write_language):
    write_language(MINIMAL_FILE, "go")
    assert (create_source({"a.sh": "exit"}).language, LANGUAGES["go"].title) == ("go", "Shell")


def test_build_in_a_removed_language_is_a_platform_fault(get_shared_sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("MAKLUM_LANGUAGES", str(OPERATOR_DIRECTORY))
    source = create_source(PERL_FILES)
    monkeypatch.delenv("MAKLUM_LANGUAGES")
    with pytest.raises(PlatformFault, match=r"no language file perl\.toml"):
        get_shared_sandbox("none").build_source(source, tmp_path)


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_error"),
    [
        ('title = "Shell"', "", "`title` is missing"),
        ('"Shell"', "3", "`title` must be a string, not 3"),
        ('"Shell"', "", "line 1"),
        ('".sh"', '"sh"', "`suffixes` must contain strings that match"),
        ('".sh"', '".py"', "`suffixes` contains .py, which python.toml also has"),
        ('["bash"]', "[]", "`tools` is empty"),
        ("{entry}", "{file}", "`run.command` has the unknown placeholder {file}"),
        ("{entry}", "'", "`run.command` is not a valid command"),
        ("run.command", "run.comand", "`run.command` is missing"),
        ("", "run.stack = 1", "`run.stack` is unknown"),
        ("", "run.stack_mb = 999", "`run.stack_mb` must be from 1 to 256"),
        ("", 'entry.rule = "make"', "`entry.rule` must be one of file,"),
        ("", 'entry.main = "("', "`entry.main` is not a valid regular expression"),
        ("", 'errors.locations = ["(?P<file>.)"]', "`errors.locations` needs the group (?P<line>"),
        ("", 'diagnoses = [{reason = "missing_file"}]', "`diagnoses[0].log` is missing"),
        ("", 'diagnoses = [{reason = "slow"}]', "`diagnoses[0].reason` must be one of"),
        ("", 'kit = "absent"', "`kit` names"),
        ("", 'support_files = ["absent"]', "`support_files` names"),
        ("", "environment.A = 1", "`environment.A` must be a string"),
        ("", 'bubblewrap.mounts = ["lib"]', "`bubblewrap.mounts` must contain"),
    ],
)
def test_malformed_file_is_reported_with_its_name_and_key(write_language, old_text, new_text, expected_error):
    write_language(MINIMAL_FILE.replace(old_text, new_text) if old_text else MINIMAL_FILE + new_text)
    with pytest.raises(InputError, match=rf"shell\.toml is invalid: .*{re.escape(expected_error)}"):
        create_source({"bot.py": "pass"})


@pytest.mark.parametrize("name", ["house", "C++", "a" * 21])
def test_invalid_language_name_is_rejected(write_language, name):
    write_language(MINIMAL_FILE, name)
    with pytest.raises(InputError, match="its name must be"):
        LANGUAGES.index_by_suffix()
