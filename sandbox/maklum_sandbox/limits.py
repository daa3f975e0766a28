"""The resource limits of a sandboxed bot and of a build."""

from typing import NamedTuple

MB = 1 << 20
SIGKILL_STATUS = 137
"""The exit status that bubblewrap, Docker and a shell report for a process ended by SIGKILL."""


class Limits(NamedTuple):
    memory_mb: int
    scratch_mb: int
    scratch_files: int
    threads: int
    open_files: int
    may_fork: bool
    """True for a build, which creates its own working directory."""
    stack_mb: int = 8
    reserved_memory_mb: int = 1536
    """Added to `memory_mb` for bubblewrap's RLIMIT_DATA, because runtimes reserve far more memory than they use."""
    preloaded_bytes: int = 0
    """The size of the bot's own files in the scratch space, which does not count toward `scratch_mb`."""

    @property
    def scratch_bytes(self) -> int:
        return self.scratch_mb * MB + self.preloaded_bytes

    def add_preloaded_files(self, size: int, count: int) -> Limits:
        return self._replace(preloaded_bytes=size, scratch_files=self.scratch_files + count)


BOT_LIMITS = Limits(256, scratch_mb=16, scratch_files=1024, threads=64, open_files=64, may_fork=False)
BUILD_LIMITS = Limits(1024, scratch_mb=256, scratch_files=16384, threads=128, open_files=512, may_fork=True)
BUILD_SECONDS = 60
BUILD_DELAY_SECONDS = 240
"""How long a busy host may extend a build before that is a platform fault."""
BUILD_OUTPUT_MB = 128
