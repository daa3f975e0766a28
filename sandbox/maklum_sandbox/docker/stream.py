"""A container's standard streams, read without blocking. The SDK's own reader has no timeout."""

import select
import socket
import ssl
import struct
from typing import Any

import docker

from maklum_engine.referee.process import OnLog

_FRAME_HEADER = struct.Struct(">BxxxI")
_STDOUT = 1
_READ_SIZE = 1 << 18


class AttachedStream:
    """Create this before the container starts, so that no output is lost."""

    def __init__(self, api: docker.APIClient, container_id: str) -> None:
        parameters = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
        self._attached: Any = api.attach_socket(container_id, parameters)
        self._socket: socket.socket = getattr(self._attached, "_sock", self._attached)
        self._socket.setblocking(False)
        self._poller = select.poll()
        self._poller.register(self._socket, select.POLLIN)
        self._buffer = b""
        self.at_eof = False

    def send(self, data: bytes) -> None:
        try:
            sent_size = self._socket.send(data)
        except BlockingIOError, ssl.SSLWantWriteError:
            sent_size = 0
        except OSError:
            return  # The stream is closed, which `receive` reports.
        if sent_size < len(data):
            raise BlockingIOError

    def receive(self, timeout_ms: int, on_log: OnLog) -> bytes | None:
        if not self._poller.poll(timeout_ms):
            return None
        try:
            data = self._socket.recv(_READ_SIZE)
        except BlockingIOError, ssl.SSLWantReadError:
            return None
        except OSError:
            data = b""
        if not data:
            self.at_eof = True
            raise EOFError
        data = self._buffer + data
        output, start = [], 0
        while len(data) - start >= _FRAME_HEADER.size:
            stream_type, size = _FRAME_HEADER.unpack_from(data, start)
            end = start + _FRAME_HEADER.size + size
            if end > len(data):
                break
            if stream_type == _STDOUT:
                output.append(data[end - size : end])
            else:
                on_log(data[end - size : end])
            start = end
        self._buffer = data[start:]
        return b"".join(output)

    def close(self) -> None:
        self._attached._response.close()
        self._socket.close()
