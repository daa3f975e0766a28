"""A least-recently-used cache that is bounded in bytes. It is thread-safe."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

_MAX_ENTRY_FRACTION = 1 / 8


class SizedCache[Key: Hashable, Value]:
    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.used_bytes = 0
        self._entries: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: Key) -> Value | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Key, value: Value, size_bytes: int) -> None:
        """A `value` that would displace much of the cache is not stored."""
        with self._lock:
            self.discard(key)
            if size_bytes > self.max_bytes * _MAX_ENTRY_FRACTION:
                return
            self._entries[key] = value, size_bytes
            self.used_bytes += size_bytes
            while self.used_bytes > self.max_bytes:
                self.discard(next(iter(self._entries)))

    def discard(self, key: Key) -> None:
        with self._lock:
            if entry := self._entries.pop(key, None):
                self.used_bytes -= entry[1]
