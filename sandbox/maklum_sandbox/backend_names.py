"""The names of the sandbox backends. Importing this module loads no backend."""

from enum import StrEnum


class SandboxName(StrEnum):
    NONE = "none"
    AUTO = "auto"
    DOCKER = "docker"
    BUBBLEWRAP = "bubblewrap"
