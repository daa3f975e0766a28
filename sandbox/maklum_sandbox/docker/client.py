"""The connection to a Docker engine."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import docker
from docker.errors import APIError, DockerException

from maklum_engine.messages import Message
from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.sandbox import SandboxUnavailable

ENGINE_ERRORS = (DockerException, OSError)
"""The errors of `requests` are OSErrors."""


def get_image_name(language: str) -> str:
    return f"maklum-bot-{language}:latest"


def create_client(timeout: int = 60) -> docker.APIClient:
    try:
        return docker.from_env(timeout=timeout).api
    except ENGINE_ERRORS as error:
        raise SandboxUnavailable(
            Message(
                "No Docker engine responds. Start one, and check DOCKER_HOST and that this user may use its "
                "socket. (%(reason)s)",
                {"reason": str(error)},
            )
        ) from error


@contextmanager
def translate_engine_errors() -> Iterator[None]:
    try:
        yield
    except ENGINE_ERRORS as error:
        raise PlatformFault(f"The Docker engine failed: {error}") from error


def create_container(api: docker.APIClient, settings: dict[str, Any]) -> str:
    return str(api.create_container_from_config(settings)["Id"])  # type: ignore[no-untyped-call]


def remove_container(api: docker.APIClient, container_id: str) -> None:
    with suppress(APIError):  # Another client has removed it, or is removing it.
        api.remove_container(container_id, v=True, force=True)


def remove_volume(api: docker.APIClient, volume_name: str) -> None:
    with suppress(APIError):  # It no longer exists, or is in use and is left to `remove_orphans`.
        api.remove_volume(volume_name)
