"""Projects made by the ecosystems' own tools, built once and then uploaded whole."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from maklum_sandbox.intake import read_path, read_upload
from tests.requirements import ROOT, require_dependency
from tests.sandbox.real_projects.programs import query_bot, write_c, write_go, write_node, write_python, write_rust

CMAKE_FILE = """cmake_minimum_required(VERSION 3.16)
project(tiger CXX)
add_executable(tiger src/tiger.cpp)
target_include_directories(tiger PRIVATE headers)
"""
PYTHON_MAIN = "def main() -> None:" + write_python().replace("\n", "\n    ")

# The command that creates the project, the files that the author then writes, and the command that builds it.
PROJECTS = {
    "cargo": ("cargo init --offline --quiet", {"src/main.rs": write_rust()}, "cargo build --offline --quiet"),
    "npm": (
        "npm init --yes",
        {
            "index.js": write_node("", 'require("five")'),
            "lib/five/package.json": '{"name": "five", "version": "1.0.0"}',
            "lib/five/index.js": "module.exports = 5;",
        },
        "npm install --offline --no-audit ./lib/five",
    ),
    "uv-application": (
        f"uv init --offline --no-package --python {sys.executable}",
        {"main.py": write_python()},
        f"uv sync --offline --python {sys.executable}",
    ),
    "uv-package": (
        f"uv init --offline --package --python {sys.executable}",
        {"src/tiger/__init__.py": PYTHON_MAIN},
        f"uv venv --offline --python {sys.executable} sandbox",
    ),
    "venv": (
        f"{sys.executable} -m venv tools",
        {"tiger.py": write_python("import pit", "pit.PIT"), "pit.py": "PIT = 5"},
        "tools/bin/python -m compileall -q pit.py",
    ),
    "go": ("go mod init example.org/tiger", {"main.go": write_go()}, "go build -buildvcs=false"),
    "cmake": (
        "cmake -E make_directory src",
        {
            "CMakeLists.txt": CMAKE_FILE,
            "headers/pit.h": "#define PIT 5",
            "src/tiger.cpp": write_c("#include <pit.h>", "PIT"),
        },
        "cmake -S . -B anything && cmake --build anything",
    ),
}


@pytest.fixture(scope="module", params=PROJECTS)
def project(request, tmp_path_factory):
    """The project's directory, and a tar of all of it."""
    create_command, files, build_command = PROJECTS[request.param]
    path = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools/bin")])
    require_dependency(shutil.which(tool := create_command.split()[0], path=path), tool)
    (directory := tmp_path_factory.mktemp("project") / "tiger").mkdir()

    def run_command(command):
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("UV_", "VIRTUAL_"))}
        subprocess.run(command, shell=True, cwd=directory, env=environment | {"PATH": path}, check=True, timeout=200)

    run_command(create_command)
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    run_command(build_command)
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        archive.add(directory, directory.name)
    return directory, buffer


def test_built_project_plays_without_its_generated_files(project, sampled_backend):
    directory, archive = project
    source = read_upload(archive, "tiger.tar.gz")
    assert source == read_path(directory)
    assert len(source.files) <= 5, source.files
    assert not [name for name in source.files if not Path(name).suffix]
    assert query_bot(sampled_backend, source) == (5, None)
