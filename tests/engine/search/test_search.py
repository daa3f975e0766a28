import sys

import pytest

from maklum_engine.rules import RULESETS
from maklum_engine.search.searcher import Searcher, compute_next_state
from maklum_engine.search.simultaneous import solve_matrix_game
from maklum_engine.sowing import BOTH, CHOOSER, NORTH, SOUTH, create_initial_state
from tests.engine.boards import parse_board
from tests.engine.house.positions import (
    compute_minimax,
    create_endgame,
    list_choice_states,
    play_pit,
    play_random_games,
)

parametrize_rulesets = pytest.mark.parametrize("rules", RULESETS.values(), ids=RULESETS)


@pytest.mark.parametrize("switches", range(0, 64, 2))
@pytest.mark.parametrize("full_width", [False, True])
def test_endgame_value_matches_minimax(switches, full_width):
    for seed in range(6):
        state = create_endgame(5, seed)
        result = Searcher(switches, 100_000, compiled=True, full_width=full_width).search_position(state, 10_000_000)

        assert result.exact
        assert result.value == compute_minimax(state, switches)
        assert result.value == compute_minimax(play_pit(state, switches, result.pit), switches)


@parametrize_rulesets
def test_exact_result_is_correct_with_small_budget_and_table(rules):
    searcher = Searcher(rules.switches, 100, compiled=True)
    exact_flags = set()
    for seed in range(12):
        state = create_endgame(7, seed)
        for nodes in (10, 100, 300, 1000, 10_000):
            result = searcher.search_position(state, nodes)
            exact_flags.add(result.exact)
            assert not result.exact or result.value == compute_minimax(state, rules.switches)

    assert exact_flags == {False, True}


@parametrize_rulesets
def test_full_width_search_matches_minimax_at_same_depth(rules):
    for state in list_choice_states(play_random_games(rules, 1), rules)[:12]:
        if state[CHOOSER] != BOTH:
            searcher = Searcher(rules.switches, 10_000, compiled=True, full_width=True)
            result = searcher.search_position(state, 1_000_000, depth=4)

            assert (result.value, result.depth) == (compute_minimax(state, rules.switches, 4), 4)


@parametrize_rulesets
def test_compiled_and_uncompiled_search_return_same_results(rules):
    compiled, uncompiled = (Searcher(rules.switches, 500, compiled=compiled) for compiled in (True, False))
    for state in list_choice_states(play_random_games(rules, 1), rules):
        assert compiled.search_position(state, 500) == uncompiled.search_position(state, 500)

    assert compiled.nodes_spent == uncompiled.nodes_spent


@pytest.mark.parametrize("nodes", [0, 1, 1000, 100_000])
def test_search_exceeds_node_budget_by_at_most_seven(nodes):
    switches = RULESETS["masters"]._replace(race=False).switches
    searcher = Searcher(switches, nodes, compiled=True)

    assert searcher.search_position(create_initial_state((7,) * 7, switches), nodes).pit in range(1, 8)
    assert nodes <= searcher.nodes_spent <= nodes + 7


def test_compiled_search_does_not_leak_table_reference():
    searcher = Searcher(0, 1000, compiled=True)
    reference_count = sys.getrefcount(searcher._table)
    searcher.search_position(create_endgame(20, 1), 1000)

    assert sys.getrefcount(searcher._table) == reference_count


def test_mixed_strategy_approximates_equilibrium():
    switches = RULESETS["masters"].switches
    state = parse_board(
        """
           .  .  1  .  2  .  1
        45                      45
           1  .  .  2  .  .  1
        """,
        BOTH,
    )
    strategy = solve_matrix_game(Searcher(switches, 100_000, compiled=True), state, 10_000_000, rounds=5000)
    south_shares, north_shares = strategy.probabilities
    leads = {
        (south, north): compute_minimax(compute_next_state(state, switches, south, north), switches)
        for south in south_shares
        for north in north_shares
    }

    def compute_worst_case(seat, shares):
        return min(
            sum(
                share * (-leads[opponent_pit, pit] if seat else leads[pit, opponent_pit])
                for pit, share in shares.items()
            )
            for opponent_pit in strategy.probabilities[1 - seat]
        )

    assert compute_worst_case(SOUTH, south_shares) == pytest.approx(strategy.value, abs=0.1)
    assert compute_worst_case(NORTH, north_shares) == pytest.approx(-strategy.value, abs=0.1)
    assert any(
        max(compute_worst_case(seat, {pit: 1}) for pit in shares) < compute_worst_case(seat, shares) - 0.2
        for seat, shares in enumerate(strategy.probabilities)
    ), "the position must have no pure equilibrium"
