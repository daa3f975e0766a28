"""`HouseBot` and its adapter to the referee's `Player` protocol."""

import hashlib
from dataclasses import dataclass

from maklum_engine.games import Notes
from maklum_engine.house.strategies import SearchStrategy, Strategy
from maklum_engine.messages import Message
from maklum_engine.referee.player import Player, PlayerFactory
from maklum_engine.sowing import BOTH, CHOOSER, State
from maklum_engine.terms import Terms


@dataclass(frozen=True)
class HouseBot:
    name: str
    description: Message
    strategy: Strategy

    @property
    def needs_compiler(self) -> bool:
        return isinstance(self.strategy, SearchStrategy) and self.strategy.compiled

    @property
    def entrant(self) -> PlayerFactory:
        """A player factory for `play_match`. It is stateful, so use a new one for each match."""
        return _HousePlayerFactory(self)

    def choose(self, state: State, switches: int, seat: int, seed: int) -> int:
        """Return the pit that `seat` chooses in `state`. Deterministic in its arguments, and thread-safe."""
        if state[CHOOSER] not in (seat, BOTH):
            raise ValueError(f"Seat {seat} cannot choose: the chooser in this state is {state[CHOOSER]}.")
        random_value = _compute_hash(self.name, seed, seat, *state) / 2**48
        return self.strategy(state, switches, seat, random_value)


@dataclass
class _HousePlayerFactory:
    """Seeds each leg differently. Otherwise, in self-play both games of a pair would be identical and always tie."""

    bot: HouseBot
    leg: int = 0

    def __call__(self, terms: Terms) -> Player:
        return _HousePlayer(self, terms, self.leg)


@dataclass
class _HousePlayer:
    factory: _HousePlayerFactory
    terms: Terms
    leg: int
    game_count: int = 0
    seed: int = 0

    def begin_game(self, seat: int) -> None:
        self.game_count += 1
        self.seed = _compute_hash(self.terms.seed, self.leg, self.game_count)

    def choose(self, state: State, seat: int) -> int:
        return self.factory.bot.choose(state, self.terms.rules.switches, seat, self.seed)

    def end_game(self, own_store: int, opponent_store: int) -> tuple[tuple[int, ...], Notes]:
        return (), Notes()

    def close(self) -> None:
        self.factory.leg = 1 - self.leg


def _compute_hash(*parts: str | int) -> int:
    """Return a 48-bit hash of `parts` that is stable across hosts and Python releases."""
    return int.from_bytes(hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=6).digest())
