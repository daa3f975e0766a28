"""Builds the `bwrap` command line that runs a program in a sandbox."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from maklum_sandbox.bubblewrap.toolchains import SYSTEM_DIRECTORIES, Toolchain
from maklum_sandbox.bubblewrap.workspace import is_world_accessible
from maklum_sandbox.isolated import BOT_ID, ROOT, WORKING_DIRECTORY, add_start_barrier
from maklum_sandbox.limits import MB, Limits
from maklum_sandbox.unsandboxed import get_stack_limit
from maklum_sandbox.working_directory import WorkingDirectory

_ISOLATION_OPTIONS = (
    *("--unshare-user", "--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts"),
    *("--unshare-cgroup-try", "--disable-userns", "--die-with-parent", "--new-session"),
    *("--uid", str(BOT_ID), "--gid", str(BOT_ID), "--hostname", "maklum"),
)
_DEVICES = ("/dev/null", "/dev/random", "/dev/urandom")
_STANDARD_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr")
_BIND_MOUNT_SCRIPT = 'mount --all --no-mtab --fstab "$1" && shift && exec "$@"'


def build_sandbox_command(
    command: Sequence[str],
    environment: Mapping[str, str],
    toolchain: Toolchain,
    staging_directory: Path,
    limits: Limits,
    seccomp_fd: int,
    working_directory_options: Sequence[str],
) -> list[str]:
    """`staging_directory` contains the build as `bot/`. bubblewrap reads the filter from `seccomp_fd`."""
    host_paths = list(toolchain.mounts.values())
    prefix, mount_sources = _prepare_privilege_drop(host_paths, staging_directory) if os.geteuid() == 0 else ([], {})
    arguments = [*prefix, _resolve_executable("bwrap"), *_ISOLATION_OPTIONS, "--seccomp", str(seccomp_fd)]
    for path in map(Path, SYSTEM_DIRECTORIES):
        if path.is_symlink():
            arguments += ["--symlink", str(path.readlink()), str(path)]
        elif path.exists():
            arguments += ["--ro-bind", str(path), str(path)]
    arguments += ["--size", str(limits.scratch_bytes), "--tmpfs", "/tmp", *working_directory_options]
    for path, host_path in toolchain.mounts.items():
        arguments += ["--ro-bind", str(mount_sources.get(host_path, host_path)), str(path)]
    for path in toolchain.masked_paths:
        arguments += ["--tmpfs", str(path), "--remount-ro", str(path)]
    # Link each tool under its standard name, which may differ from its file name.
    for name, path in toolchain.programs.items():
        arguments += ["--symlink", str(path), f"/tools/{name}"]
    for device in _DEVICES:
        arguments += ["--dev-bind", device, device]
    for descriptor, stream in enumerate(_STANDARD_STREAMS):
        arguments += ["--symlink", f"/proc/self/fd/{descriptor}", stream]
    arguments += ["--ro-bind", str(staging_directory / "bot"), ROOT, "--chdir", WORKING_DIRECTORY]
    arguments += ["--proc", "/proc", "--remount-ro", "/proc", "--remount-ro", "/"]
    for name, value in {"PATH": "/tools:/usr/bin:/bin", **environment}.items():
        arguments += ["--setenv", name, value]
    # RLIMIT_NPROC is set inside the user namespace. If it were set outside, all sandboxes would share it.
    arguments += ["--", "prlimit", f"--nproc={limits.threads}", f"--nofile={limits.open_files}", "--core=0"]
    arguments += [f"--data={(limits.memory_mb + limits.reserved_memory_mb) * MB}", "--sigpending=1024"]
    arguments += [f"--stack={get_stack_limit(limits)}:", "--"]
    return [*arguments, *add_start_barrier(command)]


def build_working_directory_options(plan: WorkingDirectory, descriptors: Sequence[int]) -> list[str]:
    """bubblewrap copies each of `plan.copies` from its open file in `descriptors`."""
    options = ["--dir", WORKING_DIRECTORY]
    for path in plan.directories:
        options += ["--dir", f"{WORKING_DIRECTORY}/{path}"]
    for path, descriptor in zip(plan.copies, descriptors, strict=True):
        options += ["--perms", "0755", "--file", str(descriptor), f"{WORKING_DIRECTORY}/{path}"]
    for path in plan.links:
        options += ["--symlink", f"{ROOT}/source/{path}", f"{WORKING_DIRECTORY}/{path}"]
    return options


def _prepare_privilege_drop(
    required_paths: Sequence[Path], staging_directory: Path
) -> tuple[list[str], dict[Path, Path]]:
    """Return a command prefix that switches from root to BOT_ID, and the new mount source of each moved path.

    If root started bubblewrap, a bot would have root's file access and no thread limit. Each of `required_paths`
    that BOT_ID cannot access, such as a toolchain in root's home, is first bind-mounted under `staging_directory`,
    in a mount namespace private to this sandbox.
    """
    arguments, mount_sources, fstab_lines = [], {}, []
    for index, path in enumerate(path for path in required_paths if not is_world_accessible(path)):
        mount_sources[path] = mount_point = staging_directory / str(index)
        if path.is_dir():
            mount_point.mkdir()
        else:
            mount_point.touch()
        fstab_lines.append(f"{_escape_fstab_path(path)} {_escape_fstab_path(mount_point)} none bind\n")
    if fstab_lines:  # One `mount` process makes all of the mounts.
        (fstab_path := staging_directory / "fstab").write_text("".join(fstab_lines))
        arguments = [
            _resolve_executable("unshare"),
            "--mount",
            "/bin/sh",
            "-c",
            _BIND_MOUNT_SCRIPT,
            "sh",
            str(fstab_path),
        ]
    arguments += [_resolve_executable("setpriv"), f"--reuid={BOT_ID}", f"--regid={BOT_ID}", "--clear-groups"]
    return arguments, mount_sources


def _escape_fstab_path(path: Path) -> str:
    return "".join(chr(byte) if 32 < byte < 127 and byte != 92 else f"\\{byte:03o}" for byte in bytes(path))


def _resolve_executable(name: str) -> str:
    return shutil.which(name) or name
