"""The public API for bot authors: immutable positions, rulesets and the protocol loop."""

from maklum_engine.kit import run, time_left
from maklum_engine.position import Position
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import NORTH, SOUTH

__all__ = ["NORTH", "SOUTH", "Position", "Ruleset", "run", "time_left"]
