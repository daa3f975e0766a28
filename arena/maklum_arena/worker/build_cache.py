"""Creates player factories for versions. A version is built once, stored for all workers, and unpacked by each."""

import fcntl
import gzip
import os
import secrets
import shutil
import tarfile
import tempfile
import zlib
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from maklum_arena.bots.services.erasure import delete_builds, get_builds_directory
from maklum_arena.models import Version
from maklum_arena.worker.interruption import create_interruptible_sandbox
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.player import PlatformFault, PlayerFactory
from maklum_sandbox.intake import Source, restore_source
from maklum_sandbox.sandbox import Build, Sandbox

_MAX_UNPACKED_COUNT = 32


class BuildCache:
    """One worker's cache of unpacked builds. Not thread-safe."""

    def __init__(self, sandbox: Sandbox | None) -> None:
        self._sandbox = sandbox
        self._directory, self._lock_descriptor = _acquire_directory(settings.DATA_DIRECTORY / "unpacked")
        self._unpacked_ids: OrderedDict[int, None] = OrderedDict()

    def build_version(self, version: Version) -> Build:
        try:
            upload = version.upload.open("rb")
        except FileNotFoundError, ValueError:
            message = f"The upload of version {version.pk} is missing. Uploading the same files again restores it."
            raise PlatformFault(message) from None
        with upload, self._add_entry(version.pk) as directory:
            build = self._require_sandbox().build_source(restore_source(upload, version.manifest), directory)
            if build.failure:
                self._evict_entry(version.pk)
            else:
                self._store_archive(version, directory)
        return build

    def get_player_factory(self, version: Version) -> PlayerFactory:
        if version.is_house:
            return HOUSE_BOTS[version.bot.name].entrant
        is_cached = version.pk in self._unpacked_ids or self._unpack_archive(version)
        if not is_cached and (failure := self.build_version(version).failure):
            raise PlatformFault(f"Version {version.pk} passed its trial but does not build here: {failure}")
        self._unpacked_ids.move_to_end(version.pk)
        return self._require_sandbox().get_player_factory(self._directory / str(version.pk), version.language)

    @contextmanager
    def build_temporary(self, source: Source) -> Iterator[tuple[Build, PlayerFactory | None]]:
        """Yield the build of `source`, and its factory unless it failed. Nothing remains after the block."""
        sandbox, directory = self._require_sandbox(), self._directory / f"temporary-{secrets.token_hex(8)}"
        try:
            build = sandbox.build_source(source, directory)
            yield build, None if build.failure else sandbox.get_player_factory(directory, source.language)
        finally:
            shutil.rmtree(directory, ignore_errors=True)
            sandbox.discard_build(directory)

    @contextmanager
    def watch_processes(self, on_poll: Callable[[], None]) -> Iterator[None]:
        """In the block, each build and bot calls `on_poll` while it is awaited. `on_poll` may raise to stop it."""
        sandbox = self._require_sandbox()
        self._sandbox = create_interruptible_sandbox(sandbox, on_poll)
        try:
            yield
        finally:
            self._sandbox = sandbox

    def evict_erased_versions(self) -> None:
        """Remove the copies of versions that no longer have an upload. No job may be using the cache."""
        for version_id in _find_erased_ids(list(self._unpacked_ids)):
            self._evict_entry(version_id)

    def remove_abandoned_directories(self) -> None:
        """Remove the caches of workers that were killed on this machine."""
        for directory in self._directory.parent.glob("*/"):
            if (lock_descriptor := _try_lock(directory)) is not None:
                shutil.rmtree(directory, ignore_errors=True)
                os.close(lock_descriptor)

    def close(self) -> None:
        shutil.rmtree(self._directory, ignore_errors=True)
        os.close(self._lock_descriptor)

    def _store_archive(self, version: Version, directory: Path) -> None:
        with tempfile.TemporaryFile() as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
                archive.add(directory, ".")
            # An erasure may remove the target directory during the write.
            with suppress(FileNotFoundError):
                default_storage.save(self._get_archive_name(version), File(file))
        # Checked after the write: an erasure that commits later deletes the archive itself.
        if _find_erased_ids([version.pk]):
            delete_builds(version.pk)

    def _unpack_archive(self, version: Version) -> bool:
        """Return False if the stored archive is missing or corrupt. A new build then replaces it."""
        path = default_storage.path(self._get_archive_name(version))
        try:
            with tarfile.open(path, "r:gz") as archive, self._add_entry(version.pk) as directory:
                archive.extractall(directory, filter="data")
        except FileNotFoundError, tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile:
            return False
        with suppress(OSError):
            os.utime(path)  # Eviction uses the modification time.
        return True

    @contextmanager
    def _add_entry(self, version_id: int) -> Iterator[Path]:
        """Yield the directory to create for `version_id`. If the block raises, remove it again."""
        if version_id in self._unpacked_ids:
            self._evict_entry(version_id)
        if len(self._unpacked_ids) >= _MAX_UNPACKED_COUNT:
            self._evict_entry(next(iter(self._unpacked_ids)))
        try:
            self._unpacked_ids[version_id] = None
            yield self._directory / str(version_id)
        except BaseException:
            self._evict_entry(version_id)
            raise

    def _evict_entry(self, version_id: int) -> None:
        directory = self._directory / str(version_id)
        self._unpacked_ids.pop(version_id, None)
        shutil.rmtree(directory, ignore_errors=True)
        self._require_sandbox().discard_build(directory)

    def _get_archive_name(self, version: Version) -> str:
        # The name includes the hash, because ids are reused after a restore while the old files may still exist.
        toolchain = self._require_sandbox().get_toolchain_key(version.language)
        return f"{get_builds_directory(version.pk)}/{version.sha256}-{toolchain}.tar.gz"

    def _require_sandbox(self) -> Sandbox:
        if self._sandbox is None:
            raise PlatformFault("This worker has no sandbox.")
        return self._sandbox


def _find_erased_ids(version_ids: Collection[int]) -> list[int]:
    return list(Version.objects.filter(pk__in=version_ids, upload="").values_list("pk", flat=True))


def _acquire_directory(parent: Path) -> tuple[Path, int]:
    """Lock and empty the first numbered directory that no worker has locked. Return it and the lock's descriptor."""
    parent.mkdir(0o700, exist_ok=True)
    directories = (parent / str(number) for number in count(1))
    while (lock_descriptor := _try_lock(directory := next(directories))) is None:
        pass
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    return directory, lock_descriptor


def _try_lock(directory: Path) -> int | None:
    """Return the descriptor that holds the lock on `directory`, or None if a live worker holds it."""
    lock_descriptor = os.open(directory.with_suffix(".lock"), os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(lock_descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock_descriptor)
        return None
    return lock_descriptor
