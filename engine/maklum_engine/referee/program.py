"""A `Player` backed by an external program: runs the protocol, enforces the clock and detects forfeits."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from maklum_engine import protocol
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.failure_reasons import FailureReason
from maklum_engine.games import Ending, Notes
from maklum_engine.referee.forfeit_messages import (
    ANSWER_TIMEOUT,
    CLOCK_EXPIRED,
    HANDSHAKE_TIMEOUT,
    LINE_TOO_LONG,
    NOT_READING,
    describe_exit,
    describe_illegal_pit,
    describe_invalid_line,
    describe_output_limit,
    describe_startup_cpu_limit,
    format_line_excerpt,
)
from maklum_engine.referee.log import Log, decode_output
from maklum_engine.referee.output import READY_PATTERN, SOW_PATTERN, Output
from maklum_engine.referee.player import Forfeit
from maklum_engine.referee.process import Launcher, Process
from maklum_engine.referee.timer import NS_PER_MS, POLL_INTERVAL_MS, Overrun, Timer
from maklum_engine.sowing import PITS, State
from maklum_engine.terms import Terms

MAX_OUTPUT_MB = 64
MAX_COMMENT_BYTES = 300

_PITS_BY_TOKEN = {b"%d" % pit: pit for pit in range(1, PITS + 1)}
_PITS_BY_ANSWER = {
    b"%ssow %s\n" % (prefix, token): pit for token, pit in _PITS_BY_TOKEN.items() for prefix in (b"", b"\n")
}
_WALL_TIME_MARGIN_MS = 1000
_GRACE_PERIOD_MS = 100
_DRAIN_TIMEOUT_SECONDS = 1


class StartLimits(NamedTuple):
    """The time limits from launch until the program prints `ready`."""

    cpu_ms: int = 3000
    wall_ms: int = 10_000


DEFAULT_START_LIMITS = StartLimits()


class ProgramPlayer:
    def __init__(
        self,
        launch: Launcher,
        terms: Terms,
        *,
        start_limits: StartLimits = DEFAULT_START_LIMITS,
        explain: Callable[[FailureReason, str], FailureReason] | None = None,
    ) -> None:
        """`explain` takes the reason for a forfeit and the log, and returns a more specific reason."""
        self._launch = launch
        self._explain = explain
        self._terms = terms
        self._start_limits = start_limits
        self._increment = terms.clock.increment_ms * NS_PER_MS
        self._output = Output()
        self._timer = Timer(None)
        self._request = b""
        self._pending_lines = b""
        """Lines that need no answer are sent with the next request, to save a context switch."""
        self._times: list[int] = []
        self._comments: dict[int, str] = {}
        self._output_bytes = 0
        self._ready = False
        self._startup_forfeit: Forfeit | None = None
        # Launch eagerly, so that the two bots of a leg start concurrently.
        self._process: Process = launch()
        self._running = True

    def begin_game(self, seat: int) -> None:
        if self._startup_forfeit:
            raise self._startup_forfeit.with_traceback(None)
        if not self._ready:
            try:
                self._perform_handshake()
            except Forfeit as forfeit:
                self._startup_forfeit = forfeit
                raise
        bank_ms = self._terms.clock.bank_ms
        self._timer.reset(bank_ms * NS_PER_MS, (2 * bank_ms + _WALL_TIME_MARGIN_MS) * NS_PER_MS)
        self._pending_lines += protocol.format_game_start(seat)

    def choose(self, state: State, seat: int) -> int:
        # Hot path: the common case, an immediate answer with no comment, is inlined.
        process, timer, log = self._process, self._timer, self._output.log
        try:
            if (data := process.receive(0, log.write)) is not None:
                self._drain_unrequested_output(data)
            log.request_index = len(self._times)
            request_time = timer.read_clock()
            if not timer.meter:
                timer.charged_until = request_time
            remaining = timer.remaining - (request_time - timer.charged_until)
            self._request = protocol.format_request(state, seat, remaining // NS_PER_MS if remaining > 0 else 0)
            process.send(self._pending_lines + self._request)
            self._pending_lines = b""
            data = process.receive(POLL_INTERVAL_MS, log.write)
            pit = _PITS_BY_ANSWER.get(data) if data else None
            if not pit or not state[seat * 8 + pit - 1]:
                pit = self._read_pit(data, state, seat)
        except (EOFError, BlockingIOError) as error:
            raise self._handle_pipe_error(error) from None
        now = timer.read_clock()
        elapsed = now - timer.charged_until
        if elapsed > timer.remaining:
            raise self._kill_and_build_forfeit(Ending.TIMEOUT, CLOCK_EXPIRED)
        timer.charged_until = now
        timer.remaining += self._increment - elapsed
        timer.wall_limit += 2 * self._increment
        self._times.append(elapsed // NS_PER_MS)
        return pit

    def end_game(self, own_store: int, opponent_store: int) -> tuple[tuple[int, ...], Notes]:
        log = self._output.log
        if self._ready:
            with suppress(EOFError):
                log.write(self._process.receive(0, log.write) or b"")
            self._pending_lines += protocol.format_game_over(own_store, opponent_store)
        result = tuple(self._times), Notes(log.group_by_request(), self._comments)
        self._output.log, self._times, self._comments, self._output_bytes = Log(), [], {}, 0
        return result

    def close(self) -> None:
        if self._running:
            if self._ready:
                self._send_best_effort(self._pending_lines)
            self._running, self._ready, self._pending_lines = False, False, b""
            self._process.close()

    def _perform_handshake(self) -> None:
        if not self._running:
            self._process = self._launch()
            self._running = True
        self._timer = timer = Timer(self._process.connect())
        cpu_ms, wall_ms = self._start_limits
        timer.reset((cpu_ms if timer.meter else wall_ms) * NS_PER_MS, wall_ms * NS_PER_MS)
        if timer.meter:
            timer.charged_until = 0
        self._request = protocol.format_handshake(self._terms.rules, self._terms.scoring, *self._terms.clock)
        self._send_best_effort(self._request)
        try:
            self._wait_for_answer(READY_PATTERN, None)
        except EOFError as error:
            raise self._handle_pipe_error(error) from None
        now = timer.read_clock()
        if timer.meter and now > timer.remaining:
            raise self._handle_timeout(Overrun.CLOCK)
        timer.charged_until = now
        self._ready = True

    def _send_best_effort(self, line: bytes) -> None:
        with suppress(BlockingIOError):
            self._process.send(line)

    def _drain_unrequested_output(self, data: bytes | None) -> None:
        log = self._output.log
        self._request = b""
        while data is not None:
            log.write(data)
            self._check_output_limit()
            if self._timer.meter and self._timer.read_clock() - self._timer.charged_until > self._timer.remaining:
                raise self._kill_and_build_forfeit(Ending.TIMEOUT, CLOCK_EXPIRED)
            data = self._process.receive(0, log.write)

    def _read_pit(self, data: bytes | None, state: State, seat: int) -> int:
        answer = self._wait_for_answer(SOW_PATTERN, data)
        token, comment, *_ = [*bytes(answer[1]).split(None, 1), b"", b""]
        pit = _PITS_BY_TOKEN.get(token)
        if not pit or not state[seat * 8 + pit - 1]:
            raise self._kill_and_build_forfeit(Ending.ILLEGAL, describe_illegal_pit(token, state, seat), answer[0])
        if comment:
            self._comments[len(self._times)] = decode_output(comment[:MAX_COMMENT_BYTES].rstrip())
        return pit

    def _wait_for_answer(self, pattern: re.Pattern[bytes], data: bytes | None) -> re.Match[bytes]:
        output, timer = self._output, self._timer
        output.last_logged_line = b""
        timer.begin_wait(POLL_INTERVAL_MS if data is None else 0)
        has_grace_period = True
        while True:
            answer = output.find_answer(pattern, data) if data else None
            self._output_bytes += len(data or b"")
            self._check_output_limit()
            if answer:
                return answer
            if overrun := timer.check_overrun(output.log.size):
                if has_grace_period and self._process.has_closed_output():
                    raise EOFError
                if overrun is Overrun.CLOCK or not has_grace_period:
                    raise self._handle_timeout(overrun)
                # The backend that forwards the output was responsive just now, and may still be buffering the answer.
                has_grace_period = False
                timer.wall_limit += _GRACE_PERIOD_MS * NS_PER_MS
            data = self._process.receive(POLL_INTERVAL_MS, output.log.write)

    def _check_output_limit(self) -> None:
        if max(self._output.log.size, self._output_bytes) > MAX_OUTPUT_MB << 20:
            raise self._kill_and_build_forfeit(Ending.OUTPUT, describe_output_limit(MAX_OUTPUT_MB))

    def _handle_timeout(self, overrun: Overrun) -> Forfeit:
        output = self._output
        if output.is_line_too_long:
            return self._kill_and_build_forfeit(Ending.OUTPUT, LINE_TOO_LONG)
        is_cpu_overrun = overrun is Overrun.CLOCK and self._timer.meter is not None
        line = output.partial_line.strip() or output.last_logged_line
        if not self._ready:
            startup_reason = describe_startup_cpu_limit(self._start_limits.cpu_ms / 1000)
            reason = startup_reason if is_cpu_overrun else HANDSHAKE_TIMEOUT
        elif is_cpu_overrun:
            reason = CLOCK_EXPIRED
        else:
            reason = describe_invalid_line(line) if line else ANSWER_TIMEOUT
        return self._kill_and_build_forfeit(Ending.TIMEOUT, reason)

    def _handle_pipe_error(self, error: EOFError | BlockingIOError) -> Forfeit:
        if isinstance(error, BlockingIOError):
            return self._kill_and_build_forfeit(Ending.TIMEOUT, NOT_READING)
        exit_result = self._process.wait()
        return self._kill_and_build_forfeit(
            Ending.MEMORY if exit_result.out_of_memory else Ending.CRASH, describe_exit(exit_result, self._ready)
        )

    def _kill_and_build_forfeit(self, ending: Ending, reason: FailureReason, answer: bytes = b"") -> Forfeit:
        """Kill the process, log its remaining output for up to `_DRAIN_TIMEOUT_SECONDS`, and return the Forfeit."""
        log = self._output.log
        self._output.flush_partial_line()
        self._process.kill()
        deadline = time.monotonic() + _DRAIN_TIMEOUT_SECONDS
        with suppress(EOFError):
            while time.monotonic() < deadline:
                log.write(self._process.receive(POLL_INTERVAL_MS, log.write) or b"")
        self.close()
        if self._explain:
            reason = self._explain(reason, log.get_text())
        request = self._request.decode().strip()
        return Forfeit(ending, Diagnosis(reason, request, format_line_excerpt(answer), log.get_tail()))
