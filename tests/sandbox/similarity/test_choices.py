import itertools
from functools import cache

import pytest

from maklum_engine import Position
from maklum_engine.games import Game, Match
from maklum_engine.house.strategies import choose_greedy_pit
from maklum_engine.notation import CHOICE_NAMES
from maklum_engine.terms import Starts, Terms
from maklum_sandbox.similarity.choices import ChoiceIndex, collect_choices

TERMS = Terms(pairs=8, starts=Starts.DRAWN, seed=7)


def create_search(depth, bonus=0, pit_weight=0, order=1):
    def evaluate(position, seat, remaining_depth):
        if position.over or not remaining_depth:
            has_extra_choice = not position.over and position.seat == seat
            return position.lead(seat) + bonus * has_extra_choice + pit_weight * sum(position.pits(seat))
        values = [evaluate(position.play(pit), seat, remaining_depth - 1) for pit in position.legal_pits()]
        return max(values) if position.seat == seat else min(values)

    return lambda position: max(
        position.legal_pits()[::order], key=lambda pit: evaluate(position.play(pit), position.seat, depth - 1)
    )


@cache
def play_graded_games(choose):
    games = []
    for (pair, row), south in itertools.product(enumerate(TERMS.draw_start_rows(), 1), (0, 1)):
        position, choices = Position.start(TERMS.rules, row), []
        while not position.over:
            pits = [0, 0]
            for seat in filter(position.legal_pits, (0, 1)):
                is_bot = seat == south
                opponent_arguments = list(position.state), TERMS.rules.switches, seat, 0
                pits[seat] = choose(position._replace(seat=seat)) if is_bot else choose_greedy_pit(*opponent_arguments)
            choices.append(CHOICE_NAMES[pits[0]][pits[1]])
            position = position.play(pits[position.seat], pits[1 - position.seat] or None)
        games.append(Game(pair, south, row, tuple(choices), (position.store(0), position.store(1))))
    return collect_choices([(Match(TERMS, tuple(games)), 0)])


def build_index(*strategies):
    return ChoiceIndex(list(map(play_graded_games, strategies)))


INDEPENDENT = [
    create_search(2),
    create_search(2, bonus=4),
    create_search(2, pit_weight=0.5),
    create_search(2, bonus=10, order=-1),
    create_search(3),
]
TRIVIAL = [
    *(create_search(1, bonus, order=order) for bonus, order in [(0, 1), (0, -1), (3, 1), (10, 1), (100, -1)]),
    lambda position: position.legal_pits()[0],
    lambda position: max(position.legal_pits(), key=lambda pit: position.pits(position.seat)[pit - 1]),
]


def test_only_the_copy_agrees_among_independent_bots():
    index = build_index(*INDEPENDENT, INDEPENDENT[2])

    assert list(index.find_agreeing_pairs()) == [(2, 5)]
    assert index.measure_agreement(2, 5).score == 1
    assert index.measure_agreement(0, 4).score < 0.7


@pytest.mark.parametrize("strategy", TRIVIAL)
def test_two_trivial_bots_are_no_pair(strategy):
    assert list(build_index(*INDEPENDENT, strategy, strategy).find_agreeing_pairs()) == []


def test_class_of_greedy_bots_has_no_pair():
    assert list(build_index(*TRIVIAL[:5] * 3).find_agreeing_pairs()) == []


@pytest.mark.parametrize("strategies", [INDEPENDENT[:1] * 2, INDEPENDENT[:1] * 4 + INDEPENDENT[1:]])
def test_choices_that_the_rest_of_the_class_shares_do_not_count(strategies):
    assert build_index(*strategies).measure_agreement(0, 1) == (0, 0)


def test_choices_of_unchanged_starter_code_count_for_nobody():
    starter, other = map(play_graded_games, INDEPENDENT[:2])
    index = ChoiceIndex([starter, starter, starter._replace(is_baseline=True), other])
    assert index.measure_agreement(0, 1) == (0, 0)


def test_bots_without_games_have_no_agreement():
    index = ChoiceIndex([collect_choices([])] * 2)
    assert index.measure_agreement(0, 1).score is None
    assert list(index.find_agreeing_pairs()) == list(ChoiceIndex([]).find_agreeing_pairs()) == []
