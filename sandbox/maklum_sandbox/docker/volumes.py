"""Copies a bot's files to volumes through the API, because the engine may not share the worker's file system.

Populating a volume costs as much as starting a container, so a worker caches the most recently used ones, named by
content hash. Bots always mount them read-only.
"""

import hashlib
import tarfile
import tempfile
import threading
import time
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

import docker
from docker.errors import NotFound

from maklum_sandbox.docker.client import create_container, remove_container, remove_volume
from maklum_sandbox.docker.sentinel import WORKER_LABEL
from maklum_sandbox.isolated import ROOT
from maklum_sandbox.limits import MB

_MAX_CACHED_VOLUMES = 64
_MAX_CACHED_BYTES = 1024 * MB
_REMOVAL_TIMEOUT_SECONDS = 10


class VolumeCache:
    def __init__(self, api: docker.APIClient, labels: dict[str, str]) -> None:
        self._api = api
        self._labels = labels
        self._sizes: OrderedDict[str, int] = OrderedDict()
        self._names_by_directory: dict[Path, set[str]] = {}
        self._lock = threading.Lock()

    def prepare_mount(self, directory: Path, image: str) -> dict[str, Any]:
        """Return the mount setting of a volume with the files of `directory`, populating it on a cache miss."""
        with self._lock, tempfile.SpooledTemporaryFile(MB) as tar_file:
            with tarfile.open(fileobj=tar_file, mode="w") as archive:
                archive.add(directory, ".", filter=_normalize_member)
            size = tar_file.tell()
            tar_file.seek(0)
            name = f"maklum-{self._labels[WORKER_LABEL]}-{hashlib.file_digest(tar_file, 'sha256').hexdigest()}"
            self._names_by_directory.setdefault(directory, set()).add(name)
            # The entry is removed while the volume is populated, so a failure leaves no partial volume cached.
            if self._sizes.pop(name, None) is None or not self._has_volume(name):
                tar_file.seek(0)
                self._populate_volume(name, tar_file, image)
            self._sizes[name] = size
            while len(self._sizes) > _MAX_CACHED_VOLUMES or sum(self._sizes.values()) > _MAX_CACHED_BYTES:
                remove_volume(self._api, self._sizes.popitem(last=False)[0])
        return self._build_mount_setting(name, read_only=True)

    def discard_build(self, directory: Path) -> None:
        """Remove the volumes that were filled from `directory`, except those that another directory shares."""
        with self._lock:
            names = self._names_by_directory.pop(directory, set()).difference(*self._names_by_directory.values())
            for name in names:
                if self._remove_when_unused(name):
                    self._sizes.pop(name, None)

    def _remove_when_unused(self, name: str) -> bool:
        """The previous leg's containers are removed asynchronously, and use the volume until then."""
        deadline = time.monotonic() + _REMOVAL_TIMEOUT_SECONDS
        while True:
            remove_volume(self._api, name)
            if not self._has_volume(name):
                return True
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)

    def close(self) -> None:
        while self._sizes:
            remove_volume(self._api, self._sizes.popitem()[0])

    def _populate_volume(self, name: str, tar_file: IO[bytes], image: str) -> None:
        """The API copies files only into a container, which need not be started."""
        host_config = {"Mounts": [self._build_mount_setting(name, read_only=False)], "NetworkMode": "none"}
        container_id = create_container(
            self._api, {"Image": image, "Cmd": ["true"], "Labels": self._labels, "HostConfig": host_config}
        )
        try:
            self._api.put_archive(container_id, ROOT, iter(lambda: tar_file.read(MB), b""))
        finally:
            remove_container(self._api, container_id)

    def _build_mount_setting(self, name: str, read_only: bool) -> dict[str, Any]:
        options = {"NoCopy": True, "Labels": self._labels}
        return {"Type": "volume", "Source": name, "Target": ROOT, "ReadOnly": read_only, "VolumeOptions": options}

    def _has_volume(self, name: str) -> bool:
        try:
            self._api.inspect_volume(name)
        except NotFound:
            return False
        return True


def _normalize_member(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Make the archive reproducible, and its files readable regardless of the umask of their extraction."""
    if member.issym():
        return None
    return member.replace(mode=0o755, uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
