"""The precompiled standard library of a toolchain, built once for each host and mounted read-only in builds."""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.bubblewrap.toolchains import Toolchain
from maklum_sandbox.languages import Language
from maklum_sandbox.languages.commands import expand_text
from maklum_sandbox.limits import BUILD_DELAY_SECONDS, BUILD_SECONDS
from maklum_sandbox.unsandboxed import get_cache_directory


def prepare_compiler_cache(language: Language, toolchain: Toolchain, version: str) -> Path:
    """Return the cache directory, running `language.cache_command` if it is missing. That involves no upload."""
    key = hashlib.sha256(repr([version, language.cache_command, language.environment]).encode()).hexdigest()[:12]
    directory = get_cache_directory() / f"{language.name}-{key}"
    if directory.exists():
        return directory
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with directory.with_suffix(".lock").open("w") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            if not directory.exists():
                _fill_cache(language, toolchain, directory.with_suffix(".partial"))
                directory.with_suffix(".partial").rename(directory)
    except (OSError, subprocess.SubprocessError) as error:
        raise PlatformFault(f"The compiler cache {directory} could not be built: {error}") from error
    return directory


def _fill_cache(language: Language, toolchain: Toolchain, directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    directory.chmod(0o755)
    tool, *arguments = shlex.split(language.cache_command)
    environment = {name: expand_text(value, {"cache": str(directory)}) for name, value in language.environment.items()}
    subprocess.run(
        [toolchain.programs.get(tool, tool), *arguments],
        cwd=directory,
        env={"PATH": os.defpath, **environment},
        umask=0o022,
        capture_output=True,
        check=True,
        timeout=BUILD_SECONDS + BUILD_DELAY_SECONDS,
    )
