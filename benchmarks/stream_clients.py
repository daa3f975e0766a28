"""Thousands of event streams in one child process, which records when each receives each probe.

A probe is the text `probe-N-` in an event. Clients receive identical bytes, so an event is decompressed once.
"""

import multiprocessing
import re
import resource
import selectors
import socket
import time
import zlib
from functools import cache

_MAX_OPENING_COUNT = 200
_TIMEOUT_SECONDS = 120


class StreamClients:
    """Opens a stream to `target` on loopback for each of `cookies`, and returns once all have their first event."""

    def __init__(self, port, target, cookies):
        context = multiprocessing.get_context("spawn")
        self._pipe, child_pipe = context.Pipe()
        self._process = context.Process(target=_read_streams, args=(child_pipe, port, target, cookies), daemon=True)
        self._process.start()
        child_pipe.close()
        self.opening_seconds = self._receive()

    def close(self, last_probe):
        """Wait until each stream has `last_probe`. Returns each stream's (probe, time) pairs, and the event sizes."""
        self._pipe.send(last_probe)
        result = self._receive()
        self._process.join()
        return result

    def _receive(self):
        if not self._pipe.poll(_TIMEOUT_SECONDS):
            self._process.kill()
            raise TimeoutError(f"Not every stream received its event within {_TIMEOUT_SECONDS} s.")
        return self._pipe.recv()


class _Stream:
    def __init__(self):
        self.buffer, self.has_headers, self.arrivals = b"", False, []

    def parse_chunks(self, data):
        """Yield each complete chunk of the HTTP body. The server sends an event as one chunk."""
        self.buffer += data
        if not self.has_headers:
            headers, separator, body = self.buffer.partition(b"\r\n\r\n")
            if not separator:
                return
            assert headers.startswith(b"HTTP/1.1 200"), headers
            self.buffer, self.has_headers = body, True
        while (start := self.buffer.find(b"\r\n") + 2) > 1:
            end = start + int(self.buffer[:start], 16)
            if len(self.buffer) < end + 2:
                return
            yield self.buffer[start:end]
            self.buffer = self.buffer[end + 2 :]


def raise_open_file_limit():
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)


def _read_streams(pipe, port, target, cookies):
    raise_open_file_limit()
    selector, streams, event_sizes = selectors.DefaultSelector(), [], []

    @cache
    def find_probe(chunk):
        text = b"" if chunk.startswith(b"\x1f\x8b") else zlib.decompressobj(-zlib.MAX_WBITS).decompress(chunk)
        if match := re.search(rb"probe-(\d+)-", text):
            event_sizes.append((len(text), len(chunk)))
            return int(match[1])
        return -1

    def read_available_data():
        """Return the number of streams that received their first event."""
        opened_count = 0
        for key, _ in selector.select(0.05):
            data, stream = key.fileobj.recv(65536), key.data
            assert data, "The server closed a stream."
            for probe in map(find_probe, stream.parse_chunks(data)):
                if probe > (stream.arrivals[-1][0] if stream.arrivals else -1):
                    opened_count += not stream.arrivals
                    stream.arrivals.append((probe, time.monotonic()))
        return opened_count

    start_time, open_count = time.monotonic(), 0
    while open_count < len(cookies):
        for cookie in cookies[len(streams) : open_count + _MAX_OPENING_COUNT]:
            client = socket.create_connection(("127.0.0.1", port))
            headers = f"Host: 127.0.0.1:{port}\r\nAccept-Encoding: gzip\r\nCookie: {cookie}"
            client.sendall(f"GET {target} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
            streams.append(_Stream())
            selector.register(client, selectors.EVENT_READ, streams[-1])
        open_count += read_available_data()
    pipe.send(time.monotonic() - start_time)
    while not pipe.poll():
        read_available_data()
    last_probe = pipe.recv()
    while any(stream.arrivals[-1][0] < last_probe for stream in streams):
        read_available_data()
    pipe.send(([stream.arrivals for stream in streams], event_sizes))
