from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from maklum_engine.referee.log import RETAINED_BYTES, Log
from maklum_engine.referee.output import SOW_PATTERN, Output


def split_chunks(data, offsets):
    return [data[start:end] for start, end in pairwise([0, *sorted(offsets), len(data)])]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 20_060), max_size=6))
def test_find_answer_is_independent_of_chunk_boundaries(offsets):
    data = b"sowing\nI sow 2\n" + b"x" * 20_000 + b"sow 1\n  SOW 3 why not\r\n"
    output = Output()
    answers = [
        answer[1]
        for chunk in split_chunks(data, offsets)
        if chunk and (answer := output.find_answer(SOW_PATTERN, chunk))
    ]
    assert answers == [b" 3 why not\r"]
    assert output.log.get_text().encode() == data[: data.index(b"  SOW")]


def test_partial_line_buffer_is_bounded():
    output = Output()
    for _ in range(100):
        assert output.find_answer(SOW_PATTERN, b"x" * 65536) is None
    assert len(output.partial_line) <= 8192
    assert output.log.size == 100 * 65536


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.integers(0, 4 * RETAINED_BYTES), st.lists(st.integers(0, 4 * RETAINED_BYTES), max_size=8))
def test_log_retains_head_and_tail_with_omission_marker(size, offsets):
    data = b"".join(b"%07d " % number for number in range(size // 8))
    log = Log()
    for log.request_index, chunk in enumerate(split_chunks(data, offsets)):
        log.write(chunk)
    omitted_bytes = len(data) - 2 * RETAINED_BYTES
    marker = b"\n[... %d bytes cut ...]\n" % omitted_bytes
    assert log.get_text().encode() == (
        data[:RETAINED_BYTES] + marker + data[-RETAINED_BYTES:] if omitted_bytes > 0 else data
    )


def test_log_decodes_split_characters_and_replaces_invalid_bytes():
    log = Log()
    for byte in "คิด".encode() + b"\0\xed\xa0":
        log.write(bytes([byte]))
    assert log.group_by_request() == {0: "คิด\ufffd\ufffd\ufffd"}
