"""The game as a PettingZoo AEC environment. It needs the extra `pettingzoo`, but not numba."""

import operator
import random
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from maklum_engine.learning.arguments import StartsArgument, draw_start_rows, parse_rules, parse_starts, validate_seed
from maklum_engine.observation import IS_CHOOSING, IS_OPPONENT_CHOOSING, OBSERVATION_SIZE, SEAT, write_observation
from maklum_engine.protocol import SEAT_NAMES
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import (
    BOTH,
    CHOOSER,
    NOBODY,
    NORTH,
    NORTH_STORE,
    PITS,
    SEEDS,
    SOUTH,
    SOUTH_STORE,
    apply_choice,
    create_initial_state,
)
from maklum_engine.terms import SEED_BITS

try:
    from gymnasium import logger, spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"The PettingZoo environment needs the extra `pettingzoo`, but {error.name} is not installed. "
        "Run `pip install pettingzoo`.",
        name=error.name,
    ) from error

type Observation = dict[str, NDArray[np.int8]]


def create_environment(
    rules: Ruleset | str = "maklum", *, starts: StartsArgument = "drawn", render_mode: str | None = None
) -> AECEnv:
    """Return a `MakLumEnv` in PettingZoo's wrapper that rejects calls before `reset`."""
    return OrderEnforcingWrapper(MakLumEnv(rules, starts=starts, render_mode=render_mode))


class MakLumEnv(AECEnv):  # type: ignore[misc]
    """The agents are `south` and `north`, and an action is a pit minus 1.

    In a simultaneous choice `south` acts first, and nothing observable depends on its action until `north` has acted.
    """

    metadata = {"name": "maklum_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False, "render_fps": 1}

    def __init__(
        self, rules: Ruleset | str = "maklum", *, starts: StartsArgument = "drawn", render_mode: str | None = None
    ) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):  # type: ignore[misc]
            raise ValueError(f"render_mode must be None, 'ansi' or 'human', but is {render_mode!r}.")
        self.rules, self.render_mode = parse_rules(rules), render_mode
        self.possible_agents = list(SEAT_NAMES)
        self.observation_spaces = {agent: _create_observation_space() for agent in SEAT_NAMES}
        self.action_spaces = {agent: spaces.Discrete(PITS) for agent in SEAT_NAMES}
        self._starts = parse_starts(starts)
        self._rng = random.Random()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(validate_seed(seed))
        rows = draw_start_rows(self._starts, self._rng.getrandbits(SEED_BITS), 1)
        self._state = create_initial_state(self._rng.choice(rows), self.rules.switches)
        self._hidden_pit = 0
        self.agents = list(SEAT_NAMES)
        self.agent_selection = SEAT_NAMES[SOUTH]
        self.rewards, self._cumulative_rewards = dict.fromkeys(SEAT_NAMES, 0), dict.fromkeys(SEAT_NAMES, 0)
        self.terminations, self.truncations = dict.fromkeys(SEAT_NAMES, False), dict.fromkeys(SEAT_NAMES, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in SEAT_NAMES}

    def observe(self, agent: str) -> Observation:
        if agent not in SEAT_NAMES:
            raise ValueError(f"agent must be 'south' or 'north', but is {agent!r}.")
        observation = np.empty(OBSERVATION_SIZE, np.int8)
        write_observation(self._state, SEAT_NAMES.index(agent), observation)
        is_acting = agent == self.agent_selection and self._state[CHOOSER] != NOBODY
        return {"observation": observation, "action_mask": ((observation[:PITS] > 0) & is_acting).astype(np.int8)}

    def step(self, action: SupportsIndex | None) -> None:
        """Raise ValueError, and change nothing, if `action` is illegal."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        pit = self._validate_action(action) + 1
        if self.agent_selection == SEAT_NAMES[NORTH]:
            south_pit, north_pit, self._hidden_pit = self._hidden_pit, pit, 0
        elif self._state[CHOOSER] == BOTH:
            self._hidden_pit, self.agent_selection = pit, SEAT_NAMES[NORTH]
            return
        else:
            south_pit, north_pit = pit, 0
        apply_choice(self._state, self.rules.switches, south_pit, north_pit, None)
        self.agent_selection = SEAT_NAMES[self._state[CHOOSER] == NORTH]
        if self._state[CHOOSER] == NOBODY:
            south_reward = int(np.sign(self._state[SOUTH_STORE] - self._state[NORTH_STORE]))
            self.rewards = dict(zip(SEAT_NAMES, (south_reward, -south_reward), strict=True))
            self.terminations = dict.fromkeys(SEAT_NAMES, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode is None:
            logger.warn("render() does nothing without a render_mode.")
            return None
        lines = []
        for name, first_cup in zip(SEAT_NAMES, (0, 8), strict=True):
            pits = "".join(f"{seeds:3}" for seeds in self._state[first_cup : first_cup + PITS])
            lines.append(f"{name}{pits}   store {self._state[first_cup + PITS]}")
        if self.render_mode == "ansi":
            return "\n".join(lines)
        print(*lines, "", sep="\n")
        return None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo requires this method beside `render`."""

    def _validate_action(self, action: SupportsIndex | None) -> int:
        legal_actions = np.flatnonzero(self.observe(self.agent_selection)["action_mask"]).tolist()
        try:
            index = operator.index(action)  # type: ignore[arg-type]
        except TypeError:
            raise TypeError(f"action must be an integer, but is {action!r}.") from None
        if index not in legal_actions:
            raise ValueError(
                f"Action {index} is illegal for {self.agent_selection}: the legal actions are {legal_actions}. "
                "An action is a pit minus 1."
            )
        return index


def _create_observation_space() -> spaces.Dict:
    max_values = np.full(OBSERVATION_SIZE, SEEDS, np.int8)
    max_values[[IS_CHOOSING, IS_OPPONENT_CHOOSING, SEAT]] = 1
    return spaces.Dict(
        observation=spaces.Box(0, max_values, dtype=np.int8), action_mask=spaces.Box(0, 1, (PITS,), np.int8)
    )
