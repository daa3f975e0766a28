"""The trial match for each upload, which verifies that the bot can play consecutive games from either seat."""

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Match
from maklum_engine.referee.match import play_match
from maklum_engine.referee.player import PlayerFactory
from maklum_engine.rules import RULESETS, Ruleset
from maklum_engine.terms import Clock, Terms

TRIAL_OPPONENT = "greedy"
"""The name of a house bot."""
TRIAL_PAIRS = 2
"""At least 2, so that each process of the bot plays more than one game."""

_DEFAULT_CLOCK = Clock()


def play_trial(
    bot: PlayerFactory, opponent: PlayerFactory, rules: Ruleset = RULESETS["maklum"], clock: Clock = _DEFAULT_CLOCK
) -> Match:
    """Play `bot` against `opponent` with a fixed seed, so that local and site trials play the same games."""
    return play_match(bot, opponent, Terms(rules, clock, pairs=TRIAL_PAIRS, seed=0))


def find_trial_failure(match: Match) -> Diagnosis | None:
    """Return the diagnosis of the first bot's first forfeit in `match`, or None."""
    return next((game.diagnosis for game in match.games if game.offender == game.get_seat(0)), None)
