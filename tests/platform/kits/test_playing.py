"""Each kit from upload to match, in each sandbox, with Thai paths and Windows Notepad encoding."""

import runpy

import pytest

from maklum_engine import Position, notation
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.rules import RULESETS
from maklum_engine.sowing import CHOOSER, HAND
from maklum_engine.terms import Terms
from maklum_platform.starter_kits import KITS_DIRECTORY, read_kit
from maklum_sandbox.languages import LANGUAGES
from tests.sandbox.bot_factory import LONG_CLOCK
from tests.sandbox.test_languages import encode_like_notepad

PAIR_COUNT = 16
choose_python_kit_pit = runpy.run_path(str(KITS_DIRECTORY / "python/bot.py"))["choose"]


def iterate_ordinary_choices(match):
    """Yield `(position, pit)` for each of the first bot's choices outside the race."""
    rules = match.terms.rules
    for game in match.games:
        seat = game.get_seat(0)
        for choice, state in zip(
            game.choices, notation.iterate_states(game.start, rules.switches, game.choices), strict=False
        ):
            if state[CHOOSER] == seat and not state[HAND]:
                yield Position(tuple(state), rules, seat), int(choice[1])


def assert_matches_python_kit(player_factory):
    for rules in RULESETS.values():
        match = play_match(player_factory, HOUSE_BOTS["random"].entrant, Terms(rules, LONG_CLOCK, PAIR_COUNT, seed=1))
        assert [game.diagnosis for game in match.games] == [None] * 2 * PAIR_COUNT
        assert match.score[0] >= 0.85 * PAIR_COUNT
        assert all(pit == choose_python_kit_pit(position) for position, pit in iterate_ordinary_choices(match))


@pytest.fixture(autouse=True)
def set_c_locale(monkeypatch):
    monkeypatch.setenv("LANG", "C")
    monkeypatch.setenv("LC_ALL", "C")


@pytest.mark.parametrize("language", LANGUAGES)
def test_kit_beats_random_bot_under_each_ruleset(isolated, language):
    files = {
        f"บอท/{name}": encode_like_notepad(name, (KITS_DIRECTORY / language / name).read_text("utf-8"))
        for name in read_kit(language).files
        if name != "go.mod"
    }
    assert_matches_python_kit(isolated.get_player_factory(files | {"__MACOSX/บอท/._bot.py": b"\0"}))


def test_python_kit_can_be_split_into_engine_module_and_data_file(isolated):
    kit_source = (KITS_DIRECTORY / "python/bot.py").read_text("utf-8")
    assert kit_source.count("= 10") == 1
    files = {
        "bot.py": "import engine\nengine.run(engine.choose)",
        "engine.py": kit_source.replace("= 10", "= int(open('data/bonus.txt').read())"),
        "data/bonus.txt": "10",
    }
    assert_matches_python_kit(isolated.get_player_factory(files))
