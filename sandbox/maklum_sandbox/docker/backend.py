"""Opens, probes and runs Docker containers."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from maklum_engine.messages import Message
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import Process
from maklum_sandbox.docker.client import ENGINE_ERRORS, create_client, get_image_name, translate_engine_errors
from maklum_sandbox.docker.container import Container
from maklum_sandbox.docker.sentinel import SentinelContainer, remove_orphans
from maklum_sandbox.docker.settings import add_working_directory_setup, build_container_settings
from maklum_sandbox.docker.volumes import VolumeCache
from maklum_sandbox.isolated import IsolatedSandbox, add_start_barrier, plan_scratch_space
from maklum_sandbox.languages import LANGUAGES, Language
from maklum_sandbox.limits import Limits
from maklum_sandbox.sandbox import SandboxUnavailable

_THREAD_COUNT = 4
"""A leg's two containers start while the previous leg's two are removed."""


class Docker(IsolatedSandbox):
    name = "docker"

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._api = create_client()
        self._executor = ThreadPoolExecutor(_THREAD_COUNT, "docker")
        self._sentinel = SentinelContainer(self._api, owner)
        self._volumes = VolumeCache(self._api, self._sentinel.labels)
        try:
            self._probe_engine()
        except BaseException:
            self.close()
            raise

    def list_languages(self) -> list[str]:
        with translate_engine_errors():
            tags = {tag for image in self._api.images("maklum-bot-*") for tag in image["RepoTags"] or ()}
        return [name for name in LANGUAGES if get_image_name(name) in tags]

    def get_version(self, language: Language) -> str:
        with translate_engine_errors():
            return str(self._api.inspect_image(get_image_name(language.name))["Id"])  # type: ignore[no-untyped-call]

    def get_machine(self) -> str:
        return self._machine

    def launch_process(self, language: Language, directory: Path, command: Sequence[str], limits: Limits) -> Process:
        def prepare_container() -> dict[str, Any]:
            image = get_image_name(language.name)
            self._sentinel.ensure_running(image)
            plan, scratch_limits = plan_scratch_space(directory / "source", limits)
            full_command = add_working_directory_setup(plan, add_start_barrier(command))
            settings = build_container_settings(image, full_command, scratch_limits, self._sentinel.labels)
            settings["HostConfig"]["Mounts"] = [self._volumes.prepare_mount(directory, image)]
            environment = [f"{name}={value}" for name, value in self.get_environment(language, directory).items()]
            return {**settings, "Env": environment}

        return Container(self._api, self._executor, prepare_container)

    def discard_build(self, directory: Path) -> None:
        with translate_engine_errors():
            self._volumes.discard_build(directory.absolute())

    def remove_orphans(self) -> None:
        with translate_engine_errors():
            remove_orphans(self._api, self._owner)

    def close(self) -> None:
        self._executor.shutdown()
        with suppress(*ENGINE_ERRORS):
            self._volumes.close()
        with suppress(*ENGINE_ERRORS):
            self._sentinel.close()
        self._api.close()

    def _probe_engine(self) -> None:
        try:
            if not (languages := self.list_languages()):
                raise SandboxUnavailable(Message("Docker has no bot images. Build them with: maklum images"))
            with translate_engine_errors():
                engine_info = self._api.info()
                self._machine: str = engine_info["Architecture"]
                # An engine that cannot enforce a limit only warns, and runs the container without it.
                if not (engine_info["MemoryLimit"] and engine_info["PidsLimit"]):
                    raise SandboxUnavailable(
                        Message(
                            "This Docker engine cannot limit memory and threads. Turn on the memory and pids "
                            "cgroup controllers for it: “docker info” says which is missing."
                        )
                    )
                self._sentinel.ensure_running(get_image_name(languages[0]))
        except PlatformFault as fault:
            message = Message("Docker cannot start a container. (%(reason)s)", {"reason": str(fault)})
            raise SandboxUnavailable(message) from fault
