"""The documented names of `maklum_engine`, with the parameter names that callers may pass as keywords."""

from inspect import Parameter, signature
from pkgutil import resolve_name

from maklum_engine import SOUTH, Position, Ruleset
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from tests.interfaces.comparison import assert_matches_snapshot

DOCUMENTED_NAMES = {
    "maklum_engine": [
        *("run", "time_left", "SOUTH", "NORTH", "Ruleset", "Ruleset.parse"),
        *("Position.pits", "Position.store", "Position.lead", "Position.legal_pits", "Position.play", "Position.start"),
    ],
    "maklum_engine.house.roster": ["warm_up"],
    "maklum_engine.referee.match": ["play_match"],
    "maklum_engine.terms": ["Terms"],
    "maklum_engine.observation": [
        *("encode_observation", "OWN_STORE", "OPPONENT_STORE", "IS_CHOOSING", "IS_OPPONENT_CHOOSING"),
        *("HAND_SEEDS", "HAND_CUP", "SEAT"),
    ],
    "maklum_engine.learning.batch": ["BatchEnvironment", "BatchEnvironment.reset", "BatchEnvironment.step", "Step"],
    "maklum_engine.learning.pettingzoo_env": ["create_environment"],
    "maklum_engine.analysis": ["analyse"],
}


def format_parameters(function):
    parameters = signature(function).parameters.values()
    names = (f"{parameter.name}{'' if parameter.default is Parameter.empty else '=...'}" for parameter in parameters)
    return f"({', '.join(name for name in names if name != 'self')})"


def test_documented_signatures_match_snapshot():
    lines = []
    for module, names in DOCUMENTED_NAMES.items():
        for name in names:
            value = resolve_name(f"{module}:{name}")
            lines.append(f"{module}.{name}{format_parameters(value) if callable(value) else f' = {value!r}'}")
    lines += [f"HOUSE_BOTS[{name!r}].choose{format_parameters(bot.choose)}" for name, bot in HOUSE_BOTS.items()]

    assert_matches_snapshot("library", lines)


def test_documented_attributes_exist():
    rules = Ruleset.parse("masters")
    position = Position.start(rules)
    house_bot = HOUSE_BOTS["greedy"]

    pit = house_bot.choose(position.state, rules.switches, position.seat, 1)
    match = play_match(house_bot.entrant, HOUSE_BOTS["random"].entrant, Terms(rules, pairs=1))

    assert (position.seat, position.over, position.phase, position.rules) == (SOUTH, False, "both", rules)
    assert pit in position.legal_pits()
    assert sum(match.score) == 1
