"""A worker's temporary directory. Builds are copied into it, so that BOT_ID can read them wherever they are stored.

The worker locks it with flock. The kernel releases the lock when the worker dies, which `remove_orphans` detects.
"""

import fcntl
import hashlib
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from maklum_sandbox.isolated import BOT_ID


def is_world_accessible(path: Path) -> bool:
    """Whether every parent directory of `path` is searchable by all users."""
    return all(parent.stat().st_mode & stat.S_IXOTH for parent in path.parents)


class Workspace:
    _directory: Path
    _lock_fd: int

    def __init__(self, owner: str) -> None:
        self._prefix = f"maklum-bots-{hashlib.sha256(owner.encode()).hexdigest()[:12]}-"
        self._parent = Path(tempfile.gettempdir()).resolve()
        if os.geteuid() == 0 and not is_world_accessible(self._parent / self._prefix):
            self._parent = Path("/tmp")
        self._create_locked_directory()

    def create_staging_directory(self, directory: Path | None) -> Path:
        """Return a new directory with a copy of the build `directory` as `bot/`. The caller must remove it."""
        if not self._directory.exists():  # A cleaner of old temporary files has removed it.
            os.close(self._lock_fd)
            self._create_locked_directory()
        staging_directory = Path(tempfile.mkdtemp(dir=self._directory))
        try:
            staging_directory.chmod(0o755)
            if directory:
                _copy_tree(directory, staging_directory / "bot")
            else:
                for subdirectory in (staging_directory / "bot", staging_directory / "bot/source"):
                    subdirectory.mkdir()
                    subdirectory.chmod(0o755)
        except OSError:
            shutil.rmtree(staging_directory, ignore_errors=True)
            raise
        return staging_directory

    def remove_orphans(self) -> None:
        for directory in self._parent.glob(f"{self._prefix}*"):
            with suppress(OSError):
                lock_fd = os.open(directory, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
                try:
                    fcntl.flock(lock_fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if os.fstat(lock_fd).st_uid == os.geteuid():
                        shutil.rmtree(directory)
                finally:
                    os.close(lock_fd)

    def close(self) -> None:
        if self._lock_fd >= 0:
            shutil.rmtree(self._directory, ignore_errors=True)
            os.close(self._lock_fd)
            self._lock_fd = -1

    def _create_locked_directory(self) -> None:
        # Lock the directory before giving it the prefix that `remove_orphans` matches.
        new_directory = Path(tempfile.mkdtemp(dir=self._parent))
        self._lock_fd = os.open(new_directory, os.O_RDONLY | os.O_DIRECTORY)
        fcntl.flock(self._lock_fd, fcntl.LOCK_EX)
        self._directory = new_directory.rename(self._parent / f"{self._prefix}{new_directory.name}")
        if os.geteuid() == 0:
            os.fchown(self._lock_fd, -1, BOT_ID)
            os.fchmod(self._lock_fd, 0o710)


def _copy_tree(source: str | Path, target: str | Path) -> None:
    """Copy `source` to `target` with mode 0o755, regardless of the umask with which it was extracted."""
    os.mkdir(target)  # noqa: PTH102
    os.chmod(target, 0o755)  # noqa: PTH101
    with os.scandir(source) as entries:
        for entry in entries:
            target_path = f"{target}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                _copy_tree(entry.path, target_path)
            elif entry.is_file(follow_symlinks=False):
                shutil.copyfile(entry.path, target_path)
                os.chmod(target_path, 0o755)  # noqa: PTH101
