"""Builds the `FailureReason` for each kind of forfeit."""

import signal

from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_engine.referee.log import decode_output
from maklum_engine.referee.process import ExitStatus
from maklum_engine.sowing import PITS, State

_MAX_QUOTED_BYTES = 200

NOT_READING = FailureReason(FailureType.NOT_READING)
CLOSED_OUTPUT = FailureReason(FailureType.CLOSED_OUTPUT)
LINE_TOO_LONG = FailureReason(FailureType.LINE_TOO_LONG)
OUT_OF_MEMORY = FailureReason(FailureType.MEMORY_LIMIT)
TOO_MANY_FILES = FailureReason(FailureType.FILE_LIMIT)
RESERVED_EXIT = FailureReason(FailureType.RESERVED_EXIT)
CLOCK_EXPIRED = FailureReason(FailureType.CLOCK_EXPIRED)
ANSWER_TIMEOUT = FailureReason(FailureType.ANSWER_TIMEOUT)
HANDSHAKE_TIMEOUT = FailureReason(FailureType.HANDSHAKE_TIMEOUT)


def format_line_excerpt(line: bytes) -> str:
    line = line.strip()
    return decode_output(line[:_MAX_QUOTED_BYTES]) + ("…" if len(line) > _MAX_QUOTED_BYTES else "")


def describe_startup_cpu_limit(seconds: float) -> FailureReason:
    return FailureReason(FailureType.STARTUP_CPU_LIMIT, {"seconds": seconds})


def describe_output_limit(megabytes: int) -> FailureReason:
    return FailureReason(FailureType.OUTPUT_LIMIT, {"megabytes": megabytes})


def describe_invalid_line(line: bytes) -> FailureReason:
    return FailureReason(FailureType.MALFORMED_ANSWER, {"line": format_line_excerpt(line)})


def describe_illegal_pit(token: bytes, state: State, seat: int) -> FailureReason:
    legal_pits = ", ".join(str(pit + 1) for pit in range(PITS) if state[seat * 8 + pit])
    if len(token) == 1 and token in b"1234567":
        return FailureReason(FailureType.EMPTY_PIT, {"pit": int(token), "legal": legal_pits})
    return FailureReason(FailureType.INVALID_PIT, {"legal": legal_pits})


def describe_exit(exit_result: ExitStatus, is_ready: bool) -> FailureReason:
    if exit_result.out_of_memory:
        return TOO_MANY_FILES if exit_result.too_many_files else OUT_OF_MEMORY
    if exit_result.status is None:
        return CLOSED_OUTPUT
    if exit_result.status - 128 in set(signal.Signals):
        name = signal.Signals(exit_result.status - 128).name
        if name == "SIGSYS":
            return RESERVED_EXIT
        return FailureReason(FailureType.KILLED_BY_SIGNAL, {"signal": name})
    if exit_result.status == 0 and not is_ready:
        return FailureReason(FailureType.EXITED_BEFORE_READY)
    return FailureReason(FailureType.EXITED, {"status": exit_result.status})
