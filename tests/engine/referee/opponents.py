"""An opponent that runs in the test's own process."""

import time
from dataclasses import dataclass, field

from maklum_engine.games import Notes


@dataclass
class FirstPitPlayer:
    """A player that chooses the first legal pit, and its own factory. It can sleep before its first choices."""

    delays: list[float] = field(default_factory=list)
    results: list[tuple[int, int]] = field(default_factory=list)

    def __call__(self, terms):
        return self

    def begin_game(self, seat):
        pass

    def choose(self, state, seat):
        if self.delays:
            time.sleep(self.delays.pop())
        return next(pit for pit in range(1, 8) if state[seat * 8 + pit - 1])

    def end_game(self, own_store, opponent_store):
        self.results.append((own_store, opponent_store))
        return (), Notes()

    def close(self):
        pass
