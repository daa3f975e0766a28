"""Installs the programs that benchmarks compare with, outside the project's environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.requirements import ROOT


def install_python_peer(environment_path: Path, *install_arguments: str) -> Path:
    """Install packages into the virtual environment at `environment_path`, and return its interpreter."""
    uv = shutil.which("uv", path=f"{os.environ['PATH']}:{ROOT}/.tools/bin") or "uv"
    subprocess.run(
        [uv, "--quiet", "venv", "--allow-existing", "--python", sys.executable, environment_path], check=True
    )
    subprocess.run([uv, "--quiet", "pip", "install", "--python", environment_path, *install_arguments], check=True)
    return environment_path / "bin/python"
