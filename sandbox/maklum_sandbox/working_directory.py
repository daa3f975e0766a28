"""Plans a bot's writable working directory: a tree in its scratch space that mirrors its read-only files."""

import mmap
import os
from collections import deque
from pathlib import Path
from typing import NamedTuple

from maklum_sandbox.limits import MB

MAX_COPIED_MB = 4
MAX_COPIED_FILES = 256
_MAX_DIRECTORIES = 256


class WorkingDirectory(NamedTuple):
    """Relative POSIX paths. The copies are bounded, because they use memory and delay each start."""

    directories: list[str]
    """Parents precede their children."""
    copies: list[str]
    links: list[str]
    """The largest files and deepest directories, as symlinks to the read-only originals."""
    copied_bytes: int
    """In whole pages, as tmpfs counts them."""

    def count_inodes(self) -> int:
        return len(self.directories) + len(self.copies) + len(self.links)


def plan_working_directory(source_directory: Path) -> WorkingDirectory:
    directories: list[str] = []
    links, sized_files = [], []
    pending_prefixes = deque([""])
    while pending_prefixes:
        prefix = pending_prefixes.popleft()
        with os.scandir(source_directory / prefix) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                path = prefix + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    sized_files.append((entry.stat(follow_symlinks=False).st_size, path))
                elif len(directories) < _MAX_DIRECTORIES:
                    directories.append(path)
                    pending_prefixes.append(f"{path}/")
                else:
                    links.append(path)
    copies: list[str] = []
    copied_bytes = 0
    # A bot rewrites its logs and tables, and not its libraries.
    for size, path in sorted(sized_files, key=lambda file: ("node_modules/" in file[1], file)):
        page_bytes = round_up_to_page(size)
        if len(copies) < MAX_COPIED_FILES and copied_bytes + page_bytes <= MAX_COPIED_MB * MB:
            copies.append(path)
            copied_bytes += page_bytes
        else:
            links.append(path)
    return WorkingDirectory(directories, copies, links, copied_bytes)


def round_up_to_page(size: int) -> int:
    return -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
