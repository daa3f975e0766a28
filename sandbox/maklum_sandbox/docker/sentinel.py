"""Distinguishes a running worker's containers from a dead worker's, across all hosts that share the engine.

Containers outlive their client, so each worker runs one idle sentinel container that only reads its stdin.
However the worker dies, that stdin reaches EOF and the engine removes the sentinel.
"""

import secrets
import threading
import time
from contextlib import suppress

import docker

from maklum_sandbox.docker.client import create_container, remove_container, remove_volume
from maklum_sandbox.docker.settings import build_container_settings
from maklum_sandbox.docker.stream import AttachedStream
from maklum_sandbox.limits import BOT_LIMITS

OWNER_LABEL, WORKER_LABEL, SENTINEL_LABEL = "maklum.owner", "maklum.worker", "maklum.beacon"
_START_TIMEOUT_SECONDS = 600


class SentinelContainer:
    def __init__(self, api: docker.APIClient, owner: str) -> None:
        self.labels = {OWNER_LABEL: owner, WORKER_LABEL: secrets.token_hex(8)}
        self._api = api
        self._lock = threading.Lock()
        self._running: tuple[str, AttachedStream] | None = None
        """The id and the stream of the running sentinel."""

    def ensure_running(self, image: str) -> None:
        """Start the sentinel if it is not running, as after an engine restart. Call before creating a container."""
        with self._lock:
            if self._running:
                with suppress(EOFError):
                    self._running[1].receive(0, len)
                    return
                self.close()
            settings = build_container_settings(image, ["cat"], BOT_LIMITS, {**self.labels, SENTINEL_LABEL: ""})
            settings["HostConfig"]["AutoRemove"] = True
            container_id = create_container(self._api, settings)
            try:
                self._running = container_id, AttachedStream(self._api, container_id)
                self._api.start(container_id)
            except BaseException:
                self.close()
                remove_container(self._api, container_id)
                raise

    def close(self) -> None:
        if self._running:
            (container_id, stream), self._running = self._running, None
            try:
                remove_container(self._api, container_id)
            finally:
                stream.close()


def remove_orphans(api: docker.APIClient, owner: str) -> None:
    owner_filter = {"label": f"{OWNER_LABEL}={owner}"}
    containers = api.containers(all=True, filters=owner_filter)
    volumes = api.volumes(owner_filter)["Volumes"] or ()
    # Listed last: a worker starts its sentinel before it creates anything else, so none can be missed.
    sentinels = api.containers(all=True, filters={"label": [owner_filter["label"], SENTINEL_LABEL]})
    running_workers = {
        sentinel["Labels"][WORKER_LABEL]
        for sentinel in sentinels
        if sentinel["State"] in ("running", "paused")
        or (sentinel["State"] == "created" and time.time() - sentinel["Created"] < _START_TIMEOUT_SECONDS)
    }
    for container in containers:
        if container["Labels"].get(WORKER_LABEL) not in running_workers:
            remove_container(api, container["Id"])
    for volume in volumes:
        if volume["Labels"].get(WORKER_LABEL) not in running_workers:
            remove_volume(api, volume["Name"])
