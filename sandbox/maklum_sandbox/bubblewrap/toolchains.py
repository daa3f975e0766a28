"""Finds a language's tools on the host, and the minimal set of host paths that they require."""

import glob
import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from maklum_sandbox.isolated import PACKAGES_MOUNT
from maklum_sandbox.languages import Language
from maklum_sandbox.python_kit import find_package_directories
from maklum_sandbox.unsandboxed import find_tool

# Not all of /usr, because a site may be installed under /usr/local or /usr/src.
SYSTEM_DIRECTORIES = ("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/include", "/bin", "/lib", "/lib64")


@dataclass(frozen=True)
class Toolchain:
    programs: Mapping[str, Path]
    mounts: Mapping[Path, Path]
    """The host path to mount read-only at each path of the sandbox, in addition to SYSTEM_DIRECTORIES."""
    masked_paths: tuple[Path, ...]
    """Directories to cover with an empty tmpfs."""


def find_toolchain(language: Language) -> Toolchain | None:
    if not (prefix := _find_prefix(language)):
        return None
    programs = {
        tool: program for tool in language.tools + language.optional_tools if (program := _find_program(tool, prefix))
    }
    if not all(tool in programs for tool in language.tools):
        return None
    patterns = (pattern.replace("{prefix}", glob.escape(str(prefix))) for pattern in language.mounts)
    paths = [Path(path) for pattern in patterns for path in sorted(glob.glob(pattern))]  # noqa: PTH207
    mounts: dict[Path, Path] = {}
    for path in (Path("/etc/ld.so.cache"), *paths, *programs.values()):
        if path.exists() and not any(
            path.is_relative_to(parent) for parent in [*map(Path, SYSTEM_DIRECTORIES), *mounts]
        ):
            mounts[path] = path
    if language.python_packages is None:
        return Toolchain(programs, mounts, ())
    for package in find_package_directories(language.python_packages):
        # A wheel keeps its shared libraries beside the package.
        for path in filter(Path.is_dir, (package, package.with_suffix(".libs"))):
            mounts[Path(PACKAGES_MOUNT, path.name)] = path.resolve()
    site_packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(Path(sys.base_prefix).resolve())}))
    return Toolchain(programs, mounts, (site_packages,) if site_packages.is_dir() else ())


def _find_prefix(language: Language) -> Path | None:
    """Return the toolchain's installation directory, behind symlinks and version manager shims."""
    if not (executable := find_tool(language.tools[0])):
        return None
    if not language.prefix_command:
        return Path(executable).resolve().parent.parent
    try:
        command = shlex.split(language.prefix_command)
        output = subprocess.run(command, capture_output=True, check=True, timeout=30, cwd="/").stdout
    except OSError, subprocess.SubprocessError:
        return None
    return Path(os.fsdecode(output).strip()).resolve()


def _find_program(tool: str, prefix: Path) -> Path | None:
    """Prefer the program in `prefix`, because a shim on PATH fails in a sandbox."""
    on_path = Path(executable).resolve() if (executable := find_tool(tool)) else None
    if on_path and on_path.parent == prefix / "bin":
        return on_path
    return program.resolve() if (program := prefix / "bin" / tool).is_file() else on_path
