import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from maklum_engine import Position, record
from maklum_engine.house.roster import ANCHOR, HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.rules import RULESETS, Ruleset
from maklum_engine.sowing import BOTH, CHOOSER, NORTH, SOUTH
from maklum_engine.terms import Starts, Terms
from tests.engine.boards import parse_board
from tests.engine.house.positions import list_choice_states, play_random_games

MAKLUM, MASTERS = RULESETS["maklum"], RULESETS["masters"]
*FAST_BOTS, STRONGEST_BOT = HOUSE_BOTS


def play_house_match(first, second, terms):
    return play_match(HOUSE_BOTS[first].entrant, HOUSE_BOTS[second].entrant, terms)


@pytest.mark.parametrize("name", HOUSE_BOTS)
def test_house_bot_chooses_only_legal_pits(name):
    for text in RULESETS if name == STRONGEST_BOT else [*RULESETS, "maklum,race=0,pass_when_empty=1"]:
        record.check_match(play_house_match(name, "random", Terms(Ruleset.parse(text), pairs=1, seed=3)))


@pytest.mark.parametrize(("weaker", "stronger"), list(pairwise(HOUSE_BOTS)))
def test_house_bot_beats_next_weaker_bot(weaker, stronger):
    pairs = 4 if stronger == STRONGEST_BOT else 20
    stronger_score, weaker_score = play_house_match(stronger, weaker, Terms(MASTERS, pairs=pairs, seed=1)).score

    assert stronger_score > 2 * weaker_score


@pytest.mark.parametrize("name", RULESETS)
def test_anchor_choices_match_pinned_digest(name):
    """Every stored rating is relative to these choices. If this test fails, revert the change."""
    expected_digests = {
        "maklum": "341aa41bc6063210",
        "masters": "7d0e9726b5368525",
        "sungka": "4d92b9e0bacf929f",
        "championship": "3e7496c71eda32ed",
    }
    games = play_house_match(ANCHOR, ANCHOR, Terms(RULESETS[name], pairs=10, seed=2027)).games

    assert hashlib.sha256(repr([game.choices for game in games]).encode()).hexdigest()[:16] == expected_digests[name]


def test_match_is_determined_by_seed():
    first, second = HOUSE_BOTS["barge"].entrant, HOUSE_BOTS["raft"].entrant
    games, repeated_games, other_seed_games = (
        play_match(first, second, Terms(pairs=2, starts=Starts.TRADITIONAL, seed=seed)).games for seed in (1, 1, 2)
    )

    assert games == repeated_games != other_seed_games
    assert games[0].choices != games[2].choices


@pytest.mark.parametrize("name", FAST_BOTS)
@pytest.mark.parametrize("share_factory", [False, True])
def test_self_play_legs_differ(name, share_factory):
    first = HOUSE_BOTS[name].entrant
    second = first if share_factory else HOUSE_BOTS[name].entrant
    terms = Terms(MASTERS._replace(race=False), pairs=8, seed=1)

    assert set(play_match(first, second, terms).get_pair_points()) != {0.5}


def test_simultaneous_choices_are_independent():
    state = list(Position.start().state)
    bot = HOUSE_BOTS[ANCHOR]
    pit_combinations = {
        tuple(bot.choose(state, MAKLUM.switches, seat, seed) for seat in (SOUTH, NORTH)) for seed in range(500)
    }

    assert len(pit_combinations) == 49


def test_greedy_maximizes_immediate_lead():
    state = parse_board("""
           .  .  .  .  .  9  .
        43                      44
           1  .  .  .  .  .  1
    """)

    assert {HOUSE_BOTS["greedy"].choose(state, MAKLUM.switches, SOUTH, seed) for seed in range(20)} == {1}


def test_choose_rejects_seat_that_is_not_chooser():
    state = list(Position.start(Ruleset(race=False)).state)
    with pytest.raises(ValueError, match="Seat 1 cannot choose"):
        HOUSE_BOTS["random"].choose(state, MAKLUM.switches, NORTH, 1)


def test_choose_is_thread_safe_and_does_not_mutate_state():
    states = list_choice_states(play_random_games(MASTERS, 2), MASTERS)

    def choose_pit(state):
        return HOUSE_BOTS["barge"].choose(state, MASTERS.switches, state[CHOOSER] % BOTH, 1)

    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(choose_pit, states)) == list(map(choose_pit, states))
    assert states == list_choice_states(play_random_games(MASTERS, 2), MASTERS)


def test_bots_up_to_anchor_do_not_import_numba_or_numpy():
    script = """
import sys
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
for bot in HOUSE_BOTS.values():
    if not bot.needs_compiler:
        play_match(bot.entrant, bot.entrant, Terms(pairs=1))
        print(bot.name)
print(*{"numba", "numpy"} & sys.modules.keys())
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert output == list(HOUSE_BOTS)[: list(HOUSE_BOTS).index(ANCHOR) + 1]
