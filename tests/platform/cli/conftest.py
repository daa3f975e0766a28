import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from maklum_platform.starter_kits import write_kit


class Shell:
    """Runs the installed command in a temporary directory, with no saved credentials."""

    def __init__(self, directory):
        self.directory = directory
        self.login_file = directory / "config/login.json"
        self.environment = os.environ | {
            "MAKLUM_LOGIN": str(self.login_file),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "NO_PROXY": "127.0.0.1",
        }

    def start_command(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            ["maklum", *arguments], cwd=self.directory, env=self.environment, encoding="utf-8", **pipes | options
        )

    def __call__(self, *arguments, status=0, stdin_text=""):
        with self.start_command(*arguments) as process:
            try:
                stdout, stderr = process.communicate(stdin_text, timeout=240)
            finally:
                process.kill()
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def run_json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--json", status=status).stdout)

    def run_expecting_error(self, *arguments, status=2):
        result = self(*arguments, status=status)
        assert not result.stdout
        assert 1 <= len(result.stderr.splitlines()) <= 2, result.stderr
        return result.stderr

    def write_bot(self, name, choose_body):
        """`choose_body` is the body of `choose`, on one line."""
        code = f"from maklum_engine import run\ndef choose(position):\n    {choose_body}\nrun(choose)\n"
        (self.directory / name).write_text(code, encoding="utf-8")


@pytest.fixture
def maklum(tmp_path):
    write_kit("python", tmp_path / "kit")
    return Shell(tmp_path)
