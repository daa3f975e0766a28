"""A bounded log of one bot for one game. It retains the head and the tail, tagging each chunk with a request index."""

from collections import defaultdict, deque

RETAINED_BYTES = 32 * 1024
"""The size limit of the head, and also of the tail."""
_TAIL_CHARACTERS = 2000


def decode_output(data: bytes | bytearray) -> str:
    """Decode `data`, replacing invalid UTF-8 and NUL, which some databases and JSON parsers reject."""
    return data.decode(errors="replace").replace("\0", "\ufffd")


class Log:
    def __init__(self) -> None:
        self.request_index = 0
        self.size = 0
        """The total number of bytes written, including discarded bytes."""
        self._head: list[tuple[int, bytes]] = []
        self._tail: deque[tuple[int, bytes]] = deque()
        self._tail_size = 0

    def write(self, data: bytes) -> None:
        head_capacity = max(RETAINED_BYTES - self.size, 0)
        self.size += len(data)
        if head := data[:head_capacity]:
            self._head.append((self.request_index, head))
        if tail := data[head_capacity:]:
            self._tail.append((self.request_index, tail))
            self._tail_size += len(tail)
        while (excess := self._tail_size - RETAINED_BYTES) > 0:
            request_index, oldest = self._tail.popleft()
            self._tail_size -= min(excess, len(oldest))
            if len(oldest) > excess:
                self._tail.appendleft((request_index, oldest[excess:]))

    def group_by_request(self) -> dict[int, str]:
        if not self.size:
            return {}
        omitted_bytes = self.size - 2 * RETAINED_BYTES
        omission_marker = (
            [(self._head[-1][0], b"\n[... %d bytes cut ...]\n" % omitted_bytes)] if omitted_bytes > 0 else []
        )
        data_by_request: defaultdict[int, bytearray] = defaultdict(bytearray)
        for request_index, data in (*self._head, *omission_marker, *self._tail):
            data_by_request[request_index] += data
        return {request_index: decode_output(data) for request_index, data in data_by_request.items()}

    def get_text(self) -> str:
        return "".join(self.group_by_request().values())

    def get_tail(self) -> str:
        return self.get_text().rstrip()[-_TAIL_CHARACTERS:]
