"""Opens a sandbox by name. Backends are imported lazily, because each is slow to import or requires Linux."""

import sys

from maklum_engine.messages import Message
from maklum_sandbox.backend_names import SandboxName
from maklum_sandbox.sandbox import Sandbox, SandboxUnavailable
from maklum_sandbox.unsandboxed import Unsandboxed


def open_sandbox(name: str, owner: str) -> Sandbox:
    """Open and probe the backend `name`, or raise SandboxUnavailable.

    `owner` identifies the site: `remove_orphans` removes only resources with the same owner.
    """
    match name:
        case SandboxName.NONE:
            return Unsandboxed()
        case SandboxName.DOCKER:
            from maklum_sandbox.docker.backend import Docker

            return Docker(owner)
        case SandboxName.BUBBLEWRAP:
            if sys.platform != "linux":
                raise SandboxUnavailable(Message("bubblewrap works only on Linux. Use Docker here."))
            from maklum_sandbox.bubblewrap.backend import Bubblewrap

            return Bubblewrap(owner)
        case SandboxName.AUTO:
            return _open_first_available(owner)
    raise ValueError(f"Unknown sandbox {name!r}: use one of {', '.join(SandboxName)}.")


def _open_first_available(owner: str) -> Sandbox:
    errors_by_backend = {}
    for name in ("docker", "bubblewrap"):
        try:
            return open_sandbox(name, owner)
        except SandboxUnavailable as error:
            errors_by_backend[name] = str(error.message)
    raise SandboxUnavailable(
        Message("No sandbox works here. Fix either one.\n- %(bubblewrap)s\n- %(docker)s", errors_by_backend)
    )
