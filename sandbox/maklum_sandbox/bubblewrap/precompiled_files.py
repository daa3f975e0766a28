"""A toolchain's precompiled files, such as standard headers. They shorten a build and do not change its output.

Only the language file's script writes them, once for each host. Builds mount them read-only, and work without them.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.bubblewrap.toolchains import Toolchain
from maklum_sandbox.languages import Language
from maklum_sandbox.limits import BUILD_DELAY_SECONDS, BUILD_SECONDS
from maklum_sandbox.unsandboxed import get_cache_directory


def get_precompiled_directory(language: Language, version: str) -> Path:
    """The directory exists only once it is complete."""
    key = hashlib.sha256(repr([version, language.precompile_script]).encode()).hexdigest()[:12]
    return get_cache_directory() / f"{language.name}-precompiled-{key}"


def create_precompiled_files(language: Language, toolchain: Toolchain, version: str) -> None:
    """Run `language.precompile_script` unless its output exists. Raise PlatformFault if it fails."""
    directory = get_precompiled_directory(language, version)
    partial_directory = directory.with_suffix(".partial")
    if directory.exists():
        return
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with directory.with_suffix(".lock").open("w") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            if not directory.exists():
                shutil.rmtree(partial_directory, ignore_errors=True)
                partial_directory.mkdir()
                partial_directory.chmod(0o755)
                _run_script(language.precompile_script, toolchain, partial_directory, lock_file.fileno())
                partial_directory.rename(directory)
    except (OSError, subprocess.SubprocessError) as error:
        output = getattr(error, "output", None) or error
        raise PlatformFault(f"`build.precompile_script` of {language.title} failed in {directory}: {output}") from error


def _run_script(script: str, toolchain: Toolchain, directory: Path, lock_descriptor: int) -> None:
    """The script's processes inherit `lock_descriptor`, so one that outlives this process still excludes writers."""
    with tempfile.TemporaryDirectory(prefix="maklum-tools-") as tools_directory:
        for name, program in toolchain.programs.items():
            Path(tools_directory, name).symlink_to(program)
        subprocess.run(
            ["setpriv", "--pdeathsig", "KILL", "nice", "sh", "-ec", script],
            cwd=directory,
            env={"PATH": f"{tools_directory}:{os.defpath}", "LANG": "C.UTF-8"},
            umask=0o022,
            pass_fds=[lock_descriptor],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=True,
            timeout=BUILD_SECONDS + BUILD_DELAY_SECONDS,
        )
