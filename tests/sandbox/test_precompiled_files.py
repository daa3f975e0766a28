"""Precompiled files shorten a build, do not change its output, and cannot be written by an upload."""

from dataclasses import replace

import pytest

from maklum_engine.referee.player import PlatformFault
from maklum_platform.starter_kits import read_kit
from maklum_sandbox.languages import LANGUAGES
from tests.requirements import require_dependency
from tests.sandbox.bot_factory import BotFactory
from tests.sandbox.test_language_files import MINIMAL_FILE, write_language  # noqa: F401

BUILD_SCRIPT = 'echo "$# options"; [ -z "$1" ] || { (echo changed >$1/library) 2>/dev/null; cat $1/library; }'


@pytest.fixture
def open_shell_sandbox(write_language, open_test_sandbox, tmp_path, monkeypatch):  # noqa: F811
    def open_shell_sandbox(precompile_script):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        write_language(f"""{MINIMAL_FILE}
            build.precompile_script = "{precompile_script}"
            build.precompiled_options = "{{directory}}"
            build.command = "bash {{entry}} {{precompiled}}" """)
        return open_test_sandbox("bubblewrap")

    return open_shell_sandbox


def read_build_log(sandbox, directory):
    return BotFactory(sandbox, directory).build_bot({"bot.sh": BUILD_SCRIPT})[0].log


def read_build_output(sandbox, language, directory):
    assert not sandbox.build_source(read_kit(language), directory).failure
    return {path.name: path.read_bytes() for path in (directory / "built").iterdir()}


def test_builds_get_the_files_read_only_once_they_exist(open_shell_sandbox, tmp_path):
    with open_shell_sandbox("echo clean >>library; chmod 666 library") as sandbox:
        assert read_build_log(sandbox, tmp_path) == "0 options\n"
        for _ in range(2):
            sandbox.precompile_toolchain("shell")
            assert read_build_log(sandbox, tmp_path) == "1 options\nclean\n"


def test_output_of_a_failed_script_is_not_used(open_shell_sandbox, tmp_path):
    with open_shell_sandbox("echo partial >library; echo no space; false; true") as sandbox:
        with pytest.raises(PlatformFault, match=r"precompile_script` of Shell failed.*no space"):
            sandbox.precompile_toolchain("shell")
        assert read_build_log(sandbox, tmp_path) == "0 options\n"


@pytest.mark.parametrize("language", ["cpp", "java"])
def test_kit_compiles_to_the_same_bytes_with_and_without_the_files(language, get_shared_sandbox, tmp_path, monkeypatch):
    sandbox = get_shared_sandbox("bubblewrap")
    require_dependency(sandbox.supports_language(language), language)
    sandbox.precompile_toolchain(language)
    output = read_build_output(sandbox, language, tmp_path / "with")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    assert not sandbox.has_precompiled_files(LANGUAGES[language])
    assert output == read_build_output(sandbox, language, tmp_path / "without")


@pytest.mark.parametrize(
    ("language", "option", "expected_log"),
    [("cpp", "-H", "! /precompiled/iostream.gch"), ("java", "-J-Xlog:class+load", "shared objects file (top)")],
)
def test_compiler_accepts_the_files(isolated, language, option, expected_log):
    source = read_kit(language)
    recipe = source.manifest.recipe
    recipe = replace(recipe, compile_command=f"{recipe.compile_command} {option}")
    require_dependency(isolated.sandbox.supports_language(language), language)
    isolated.sandbox.precompile_toolchain(language)

    build, *_ = isolated.build_source(replace(source, manifest=replace(source.manifest, recipe=recipe)))

    assert not build.failure
    assert expected_log in build.log
