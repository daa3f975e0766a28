"""A training environment that steps thousands of games in one call. It needs numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maklum_engine.learning import compiled
from maklum_engine.learning.arguments import StartsArgument, draw_start_rows, parse_rules, parse_starts, validate_seed
from maklum_engine.learning.kernels import GAME_SIZE
from maklum_engine.observation import OBSERVATION_SIZE
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import PITS, create_initial_state
from maklum_engine.terms import MAX_PAIRS, generate_seed


class Step(NamedTuple):
    """Arrays with one row per game. They belong to the caller: a later call does not change them."""

    observations: NDArray[np.int8]
    """From the viewpoint of `seats`. If a game terminated, this is the start of the next one."""
    masks: NDArray[np.bool]
    """Whether each of the 7 actions is legal."""
    seats: NDArray[np.int8]
    """The seat that acts next."""
    rewards: NDArray[np.float32]
    """Indexed by game, then seat: 1 for a win, -1 for a loss, and otherwise 0."""
    terminated: NDArray[np.bool]
    final_stores: NDArray[np.int8]
    """Indexed by game, then seat. 0 unless the game terminated."""


class BatchEnvironment:
    """`game_count` independent games, each of which restarts when it ends. An action is a pit minus 1.

    One seat acts in each game at each step. A simultaneous choice takes two steps, South's and then North's, and
    North's observation does not depend on South's action.
    """

    _start_games: NDArray[np.int8]
    _start_index: int

    def __init__(
        self,
        game_count: int,
        rules: Ruleset | str = "maklum",
        *,
        starts: StartsArgument = "drawn",
        seed: int | None = None,
    ) -> None:
        if not isinstance(game_count, int | np.integer) or game_count < 1:
            raise ValueError(f"game_count must be a positive integer, but is {game_count!r}.")
        self.game_count = game_count
        self._rules = parse_rules(rules)
        self._starts = parse_starts(starts)
        self._set_seed(generate_seed() if seed is None else seed)
        self._games = self._get_next_starts()

    @property
    def rules(self) -> Ruleset:
        return self._rules

    def reset(self, seed: int | None = None) -> Step:
        """Start a new game in every row. With `seed`, behave as a new environment with that seed."""
        if seed is not None:
            self._set_seed(seed)
        self._games = self._get_next_starts()
        self._start_index = (self._start_index + len(self._games)) % len(self._start_games)
        return self._build_step(*self._create_results())

    def step(self, actions: ArrayLike) -> Step:
        """Apply one action in each game. If any is illegal, raise ValueError and change no game."""
        terminated, final_stores = self._create_results()
        self._start_index = compiled.apply_actions(
            self._games,
            self._rules.switches,
            self._validate_actions(np.asarray(actions)),
            self._start_games,
            self._start_index,
            terminated,
            final_stores,
        )
        return self._build_step(terminated, final_stores)

    def sample_actions(self) -> NDArray[np.int64]:
        """Return a uniformly random legal action for each game."""
        actions = np.empty(len(self._games), np.int64)
        compiled.write_random_actions(self._games, self._rng.random(len(actions)), actions)
        return actions

    def compute_afterstates(self) -> NDArray[np.int8]:
        """Return the acting seat's observation after each action, indexed by game and action; zeros if it is illegal.

        A bot computes the same with `encode_observation(position.play(action + 1), position.seat)`.
        """
        afterstates = np.zeros((len(self._games), PITS, OBSERVATION_SIZE), np.int8)
        compiled.write_afterstates(self._games, self._rules.switches, np.empty(GAME_SIZE, np.int8), afterstates)
        return afterstates

    def _set_seed(self, seed: int) -> None:
        self.seed = validate_seed(seed)
        self._rng = np.random.default_rng(self.seed)
        # Drawing a start in Python takes as long as playing a compiled game, so the rows are drawn once and reused.
        rows = draw_start_rows(self._starts, self.seed, MAX_PAIRS)
        self._start_games = np.array([[*create_initial_state(row, self._rules.switches), 0] for row in rows], np.int8)
        self._start_index = 0

    def _get_next_starts(self) -> NDArray[np.int8]:
        return self._start_games.take(self._start_index + np.arange(self.game_count), axis=0, mode="wrap")

    def _create_results(self) -> tuple[NDArray[np.bool], NDArray[np.int8]]:
        return np.zeros(len(self._games), np.bool), np.zeros((len(self._games), 2), np.int8)

    def _build_step(self, terminated: NDArray[np.bool], final_stores: NDArray[np.int8]) -> Step:
        game_count = len(self._games)
        seats = np.empty(game_count, np.int8)
        observations, masks = np.empty((game_count, OBSERVATION_SIZE), np.int8), np.empty((game_count, PITS), np.bool)
        compiled.write_observations(self._games, seats, observations, masks)
        rewards = np.empty((game_count, 2), np.float32)
        rewards[:, 0] = south_rewards = np.sign(final_stores[:, 0] - final_stores[:, 1])
        rewards[:, 1] = -south_rewards
        return Step(observations, masks, seats, rewards, terminated, final_stores)

    def _validate_actions(self, actions: NDArray[np.generic]) -> NDArray[np.int64]:
        """The compiled code checks no bounds, so this must reject everything that it cannot apply."""
        if actions.shape != (len(self._games),):
            raise ValueError(f"actions must have the shape ({len(self._games)},), but has {actions.shape}.")
        if not np.issubdtype(actions.dtype, np.integer):
            raise TypeError(f"actions must be integers, but has the dtype {actions.dtype}: actions[0] is {actions[0]}.")
        integer_actions = np.array(actions, np.int64)
        if (index := compiled.find_illegal_action(self._games, integer_actions)) >= 0:
            legal_actions = np.flatnonzero(self._build_step(*self._create_results()).masks[index]).tolist()
            raise ValueError(
                f"Action {actions[index]} is illegal in game {index}: the legal actions are {legal_actions}. "
                "An action is a pit minus 1."
            )
        return integer_actions
