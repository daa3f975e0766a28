"""The Python kit as it is downloaded."""

import io
import subprocess
import sys
import zipfile

import jedi
import pytest

from maklum_platform.starter_kits import read_kit
from maklum_sandbox.intake import read_path


@pytest.fixture
def kit_directory(client, site, tmp_path):
    zipfile.ZipFile(io.BytesIO(client.get("/kits/python.zip").getvalue())).extractall(tmp_path)
    return tmp_path


def run_python(directory, *arguments, standard_input=""):
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(command, cwd=directory, input=standard_input, capture_output=True, text=True, check=True)


def test_kit_answers_without_any_installed_package(kit_directory):
    request = "maklum 1 race=0\nchoose south 7 7 7 7 7 7 7 0 7 7 7 7 7 7 7 0 turn 0 0 1000\n"

    output = run_python(kit_directory, "-S", "-E", "bot.py", standard_input=request).stdout

    assert output.split()[:2] == ["ready", "sow"]


def test_editor_completes_library_names_from_kit_alone(kit_directory):
    code = (kit_directory / "bot.py").read_text() + "\ndef search(position: Position):\n    position.leg"
    project = jedi.Project(kit_directory, sys_path=[str(kit_directory)])

    script = jedi.Script(
        code, path=kit_directory / "bot.py", project=project, environment=jedi.InterpreterEnvironment()
    )
    (completion,) = script.complete()

    assert completion.name == "legal_pits"
    assert completion.module_path.is_relative_to(kit_directory)


def test_library_copy_is_not_uploaded_and_hides_no_installed_module(kit_directory):
    assert read_path(kit_directory) == read_kit("python")
    assert run_python(kit_directory, "-c", "import maklum_engine.terms as terms; print(terms.Clock())").stdout
