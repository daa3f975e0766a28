"""Compiles the system call rules to the BPF filter that bubblewrap loads."""

import errno
import tempfile
from contextlib import suppress
from functools import cache

from maklum_sandbox import syscalls


@cache
def compile_filter(may_fork: bool) -> bytes:
    """Return the BPF program. Raise RuntimeError if libseccomp is not installed."""
    import pyseccomp  # The import loads libseccomp, and fails without it.

    syscall_filter = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
    for action, rules in (
        (pyseccomp.ALLOW, syscalls.get_allowed_rules(may_fork)),
        (pyseccomp.ERRNO(0), syscalls.get_stubbed_rules()),
        (pyseccomp.TRAP, syscalls.get_trapped_rules(may_fork)),
    ):
        for call, *comparisons in rules:
            arguments = [
                pyseccomp.Arg(index, pyseccomp.MASKED_EQ, mask, value)
                if mask
                else pyseccomp.Arg(index, pyseccomp.NE, value)
                for index, mask, value in comparisons
            ]
            with suppress(OSError):  # A call that is newer than this libseccomp stays denied.
                syscall_filter.add_rule(action, call, *arguments)
    with tempfile.TemporaryFile() as file:
        syscall_filter.export_bpf(file)
        file.seek(0)
        return file.read()
