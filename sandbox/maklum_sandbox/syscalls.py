"""The system calls that sandboxed code may make, on both backends. Any other fails with ENOSYS.

The omitted calls would start a process, access a network, allocate memory that is not counted (memfd, System V,
queued connections), change scheduling, or expose more of the kernel than a bot needs (ptrace,
io_uring, bpf, keyrings, mounts, namespaces).

Exit status 137 must prove a SIGKILL from outside, which is a platform fault. So sandboxed code cannot send SIGKILL
(nor through timer_create, F_SETSIG, rt_sigqueueinfo or a pidfd) or set RLIMIT_CPU, and a bot cannot exit with 137.
"""

from typing import NamedTuple

from maklum_sandbox.limits import SIGKILL_STATUS

_ALWAYS_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close close_range
    open openat openat2 creat dup dup2 dup3 pipe pipe2 ioctl fsync fdatasync ftruncate truncate fallocate
    fadvise64 stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    link linkat symlink symlinkat chmod fchmod fchmodat umask utime utimes utimensat
    brk munmap mremap mprotect madvise msync mincore membarrier
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 socketpair sendto recvfrom getsockname getsockopt shutdown
    futex set_robust_list set_tid_address rseq arch_prctl prctl restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack
    pause alarm setitimer getitimer nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrandom uname sysinfo getcpu
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit getpriority sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max capget execve wait4 waitid
"""

_AF_UNIX = 1
_MAP_SHARED, _MAP_ANONYMOUS = 0x1, 0x20
_CLONE_FILES, _CLONE_VFORK, _CLONE_THREAD, _CLONE_NAMESPACES = 0x400, 0x4000, 0x10000, 0x7E020000
_DESCRIPTOR_COMMANDS = (0, 1, 2, 3, 4, 5, 1030)  # F_DUPFD to F_GETLK, and F_DUPFD_CLOEXEC.
_LOCK_COMMANDS = (6, 7)  # F_SETLK and F_SETLKW.
_INT_MASK, _POINTER_MASK = (1 << 32) - 1, (1 << 64) - 1
_SIGKILL, _RLIMIT_CPU = 9, 0
_EXIT_CALLS = ("exit", "exit_group")


class Comparison(NamedTuple):
    """Matches when `argument & mask == value`, or, if `mask` is None, when `argument != value`."""

    argument: int
    mask: int | None
    value: int


type Rule = tuple[str, *tuple[Comparison, ...]]
"""A system call, and the comparisons that must all match. Rules with different actions must not overlap."""

# Each mask covers all valid values, so bits that the kernel ignores cannot bypass a rule.
_SEND_SIGKILL = [
    (call, Comparison(index, 0x7F, _SIGKILL)) for call, index in (("kill", 1), ("tkill", 1), ("tgkill", 2))
]
_EXIT_AS_KILLED = [(call, Comparison(0, 0xFF, SIGKILL_STATUS)) for call in _EXIT_CALLS]
_SETRLIMIT_CPU, _PRLIMIT_CPU = Comparison(0, 0x1F, _RLIMIT_CPU), Comparison(1, 0x1F, _RLIMIT_CPU)
_SET_CPU_LIMIT = [("setrlimit", _SETRLIMIT_CPU), ("prlimit64", _PRLIMIT_CPU)]


def get_allowed_rules(may_fork: bool) -> list[Rule]:
    required_flags = 0 if may_fork else _CLONE_THREAD | _CLONE_FILES
    # CLONE_VFORK puts the caller in state D, which the clock would attribute to the host's disk.
    denied_flags = _CLONE_NAMESPACES if may_fork else _CLONE_NAMESPACES | _CLONE_VFORK
    # A build's shell exits with 137 to report a killed compiler. `run_compiler` does not trust that status.
    calls = [*_ALWAYS_ALLOWED.split(), *(("fork", "vfork", *_EXIT_CALLS) if may_fork else ())]
    excluded_values = [*_SEND_SIGKILL, *_SET_CPU_LIMIT, *(() if may_fork else _EXIT_AS_KILLED)]
    return [
        *((call,) for call in calls),
        ("clone", Comparison(0, denied_flags | required_flags, required_flags)),
        ("socket", Comparison(0, _INT_MASK, _AF_UNIX)),
        # Shared anonymous memory can be retained while it is out of the resident set.
        ("mmap", Comparison(3, _MAP_SHARED, 0)),
        ("mmap", Comparison(3, _MAP_ANONYMOUS, 0)),
        *(("fcntl", Comparison(1, _INT_MASK, command)) for command in _DESCRIPTOR_COMMANDS),
        *((call, inverse) for call, comparison in excluded_values for inverse in _invert_comparison(comparison)),
        ("prlimit64", _PRLIMIT_CPU, Comparison(2, _POINTER_MASK, 0)),
    ]


def get_stubbed_rules() -> list[Rule]:
    """These calls succeed and do nothing.

    By yielding, a bot could make its own idle time count as scheduling delay. A file lock would use kernel memory
    that is not counted, and there is no other process to exclude. Files are copied without extended attributes.
    The kernel enforces RLIMIT_CPU with SIGKILL.
    """
    return [
        *((call,) for call in ("sched_yield", "flock", "listxattr", "llistxattr", "flistxattr")),
        *(("fcntl", Comparison(1, _INT_MASK, command)) for command in _LOCK_COMMANDS),
        ("setrlimit", _SETRLIMIT_CPU),
        ("prlimit64", _PRLIMIT_CPU, Comparison(2, None, 0)),
    ]


def get_trapped_rules(may_fork: bool) -> list[Rule]:
    """These calls raise SIGSYS, so a bot that tries to terminate itself with them still terminates."""
    return [] if may_fork else [*_SEND_SIGKILL, *_EXIT_AS_KILLED]


def _invert_comparison(comparison: Comparison) -> list[Comparison]:
    """Return one comparison for each masked bit that may differ, since seccomp has no masked inequality."""
    argument, mask, value = comparison
    assert mask
    bits = (1 << index for index in range(mask.bit_length()))
    return [Comparison(argument, bit, ~value & bit) for bit in bits]
