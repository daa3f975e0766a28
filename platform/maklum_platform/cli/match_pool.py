"""A process pool that plays short matches between local bots."""

import multiprocessing
import os
import random
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import closing, contextmanager
from ctypes import c_bool, c_int
from dataclasses import replace
from typing import Self

from maklum_engine.games import Game, Match
from maklum_engine.referee.match import play_match
from maklum_engine.terms import SEED_BITS, Terms
from maklum_platform.cli.local_bots import LocalBot, open_local_sandbox

_POLL_TIMEOUT_SECONDS = 0.1
_MAX_WINDOWS_WORKERS = 61
_TERMINAL_SIGNALS = [signal.SIGINT] if sys.platform == "win32" else [signal.SIGINT, signal.SIGHUP]

type Pairing = tuple[int, int]
"""The indexes of a match's first and second bot."""

# In a worker, these are shared with the parent.
_stop_requested = c_bool()
_game_count = c_int()


class _MatchCancelledError(Exception):
    """The pool is shutting down."""


class MatchPool:
    """Returns matches in submission order, so that the result is not biased towards short games.

    `choose_pairings` takes the maximum number of matches to return.
    """

    def __init__(
        self,
        sandbox_name: str,
        bots: Sequence[LocalBot],
        terms: Terms,
        job_count: int | None,
        choose_pairings: Callable[[int], list[Pairing]],
    ) -> None:
        self._choose_pairings = choose_pairings
        job_count = job_count or os.process_cpu_count() or 1
        self._job_count = min(job_count, _MAX_WINDOWS_WORKERS) if sys.platform == "win32" else job_count
        self._sandbox_name, self._bots, self._terms = sandbox_name, bots, terms
        self._seed_rng = random.Random(terms.seed)
        context = multiprocessing.get_context("spawn")
        self._stop_requested, self._game_count = context.RawValue(c_bool), context.RawValue(c_int)
        with _ignore_terminal_signals():  # This starts multiprocessing's resource tracker.
            self._executor = ProcessPoolExecutor(
                self._job_count, context, _initialize_worker, (self._stop_requested, self._game_count)
            )
        self._pending: deque[tuple[Pairing, Future[Match]]] = deque()

    @property
    def game_count(self) -> int:
        """An approximate count for the progress bar: the workers increment it without a lock."""
        return self._game_count.value

    def poll_matches(self) -> Iterator[tuple[Pairing, Match] | None]:
        """Yield each match, and None after each `_POLL_TIMEOUT_SECONDS` of waiting, until no pairing is left."""
        while True:
            # Once per result, so that the pairings do not depend on timing.
            for pairing in self._choose_pairings(2 * self._job_count - len(self._pending)):
                self._submit_match(pairing)
            if not self._pending:
                return
            pairing, future = self._pending.popleft()
            while not wait([future], _POLL_TIMEOUT_SECONDS).done:
                yield None
            yield pairing, future.result()

    def _submit_match(self, pairing: Pairing) -> None:
        terms = replace(self._terms, seed=self._seed_rng.getrandbits(SEED_BITS))
        bots = [self._bots[index] for index in pairing]
        with _ignore_terminal_signals():  # This may start a worker.
            self._pending.append((pairing, self._executor.submit(_play_local_match, self._sandbox_name, bots, terms)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_requested.value = True
        self._executor.shutdown(cancel_futures=True)


@contextmanager
def _ignore_terminal_signals() -> Iterator[None]:
    """A process started in this block inherits SIG_IGN for `_TERMINAL_SIGNALS`, so they cannot abort its startup."""
    handlers = {signal_number: signal.signal(signal_number, signal.SIG_IGN) for signal_number in _TERMINAL_SIGNALS}
    try:
        yield
    finally:
        for signal_number, handler in handlers.items():
            signal.signal(signal_number, handler)


def _initialize_worker(stop_requested: c_bool, game_count: c_int) -> None:
    global _stop_requested, _game_count
    _stop_requested, _game_count = stop_requested, game_count
    # The parent handles these signals and stops the workers. Use a no-op handler: the bots would inherit SIG_IGN.
    for signal_number in _TERMINAL_SIGNALS:
        signal.signal(signal_number, lambda *_: None)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play_local_match(sandbox_name: str, bots: Sequence[LocalBot], terms: Terms) -> Match:
    if _stop_requested:
        raise _MatchCancelledError
    with closing(open_local_sandbox(sandbox_name)) as sandbox:
        first, second = (bot.get_player_factory(sandbox) for bot in bots)
        return play_match(first, second, terms, _count_game)


def _count_game(_: Game) -> None:
    _game_count.value += 1
    if _stop_requested:
        raise _MatchCancelledError
