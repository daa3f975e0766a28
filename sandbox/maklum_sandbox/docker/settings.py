"""Builds the Docker Engine API settings that isolate and limit a container."""

import errno
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from maklum_sandbox import syscalls
from maklum_sandbox.isolated import BOT_ID, ROOT, WORKING_DIRECTORY
from maklum_sandbox.limits import MB, Limits
from maklum_sandbox.working_directory import WorkingDirectory

# The filter allows a bot's container no second process, so one program must both copy the files and start the bot.
# Each argument before `--` is a path after the letter `d` (directory), `c` (copy) or `l` (link).
_WORKING_DIRECTORY_SCRIPT = r"""
my ($source, $target) = splice @ARGV, 0, 2;
mkdir $target =~ s|/[^/]+$||r and mkdir $target and chdir $target or die "$target: $!";
while ((my $item = shift) ne "--") {
    my ($kind, $path) = unpack "a a*", $item;
    if ($kind eq "d") { mkdir $path or die "$path: $!" }
    elsif ($kind eq "l") { symlink "$source/$path", $path or die "$path: $!" }
    else {
        my ($input, $output);
        open $input, "<:raw", "$source/$path" and open $output, ">:raw", "./$path" or die "$path: $!";
        while (read $input, my $data, 65536) { print $output $data }
        close $output and chmod 0755, $path or die "$path: $!";
    }
}
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!";
"""


def add_working_directory_setup(plan: WorkingDirectory, command: Sequence[str]) -> list[str]:
    groups = ("d", plan.directories), ("c", plan.copies), ("l", plan.links)
    items = [kind + path for kind, paths in groups for path in paths]
    return ["perl", "-e", _WORKING_DIRECTORY_SCRIPT, f"{ROOT}/source", WORKING_DIRECTORY, *items, "--", *command]


def build_container_settings(
    image: str, command: Sequence[str], limits: Limits, labels: Mapping[str, str]
) -> dict[str, Any]:
    memory_bytes = limits.memory_mb * MB + limits.scratch_bytes  # The cgroup counts the scratch space too.
    tmpfs_options = f"size={limits.scratch_bytes},nr_inodes={limits.scratch_files},mode=1777,exec"
    return {
        "Image": image,
        "Entrypoint": [""],
        "Cmd": list(command),
        "User": f"{BOT_ID}:{BOT_ID}",
        "Hostname": "maklum",
        "Labels": labels,
        "NetworkDisabled": True,
        "Healthcheck": {"Test": ["NONE"]},
        **dict.fromkeys(("OpenStdin", "StdinOnce", "AttachStdin", "AttachStdout", "AttachStderr"), True),
        "HostConfig": {
            "NetworkMode": "none",
            "IpcMode": "none",
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges", f"seccomp={_build_seccomp_profile(limits.may_fork)}"],
            "Init": False,
            "Memory": memory_bytes,
            "MemorySwap": memory_bytes,
            "OomScoreAdj": 1000,
            "PidsLimit": limits.threads,
            "Tmpfs": {"/tmp": tmpfs_options},
            "LogConfig": {"Type": "none"},
            "Ulimits": [
                {"Name": name, "Soft": limit, "Hard": limit}
                for name, limit in (("nofile", limits.open_files), ("core", 0), ("stack", limits.stack_mb * MB))
            ],
        },
    }


@cache
def _build_seccomp_profile(may_fork: bool) -> str:
    rules = [
        *_serialize_rules({"action": "SCMP_ACT_ALLOW"}, syscalls.get_allowed_rules(may_fork)),
        *_serialize_rules({"action": "SCMP_ACT_ERRNO", "errnoRet": 0}, syscalls.get_stubbed_rules()),
        *_serialize_rules({"action": "SCMP_ACT_TRAP"}, syscalls.get_trapped_rules(may_fork)),
        # Older engines return EPERM by default, and the C library tries `clone` only after ENOSYS.
        {"names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": errno.ENOSYS},
    ]
    return json.dumps({"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": errno.ENOSYS, "syscalls": rules})


def _serialize_rules(action: dict[str, Any], rules: list[syscalls.Rule]) -> Iterator[dict[str, Any]]:
    if unconditional_calls := [call for call, *comparisons in rules if not comparisons]:
        yield {"names": unconditional_calls, **action}
    for call, *comparisons in rules:
        arguments = [
            {"index": index, "op": "SCMP_CMP_MASKED_EQ", "value": mask, "valueTwo": value}
            if mask
            else {"index": index, "op": "SCMP_CMP_NE", "value": value}
            for index, mask, value in comparisons
        ]
        if arguments:
            yield {"names": [call], "args": arguments, **action}
