import random
from collections import Counter
from itertools import combinations

import pytest

from maklum_engine.messages import InputError
from maklum_engine.tournament.schedule import (
    check_schedule,
    count_planned_matches,
    count_planned_rounds,
    create_next_round,
    get_late_entry_round,
)
from maklum_engine.tournament.standings import compute_standings
from maklum_engine.tournament.state import Format
from tests.engine.tournament.simulation import (
    add_late_entrant,
    create_random_result_factory,
    create_result_by_seeding,
    create_tournament,
    disqualify_entrant,
    play_all_rounds,
    play_round,
)

SIZES = range(2, 66)


def list_matchups(tournament):
    return [frozenset(pairing.sides) for _, pairing in tournament.iterate_pairings() if pairing.second]


def list_byes(tournament):
    return [pairing.first for _, pairing in tournament.iterate_pairings() if not pairing.second]


def simulate_all_sizes(format):
    return (
        play_all_rounds(create_tournament(format, size), create_random_result_factory(random.Random(size)))
        for size in SIZES
    )


@pytest.mark.parametrize("format", Format)
def test_format_plays_planned_matches_and_ranks_all_entrants(format):
    for tournament in simulate_all_sizes(format):
        size = len(tournament.entrants)
        second_final_count = len(tournament.rounds) - count_planned_rounds(format, size)
        assert second_final_count in ((0, 1) if format == Format.DOUBLE_KNOCKOUT else (0,))
        assert len(list_matchups(tournament)) == count_planned_matches(format, size) + second_final_count
        for pairings in tournament.rounds:
            assert set(Counter(side for pairing in pairings for side in pairing.sides).values()) == {1}
        standings = compute_standings(tournament)
        assert sorted(row.number for row in standings) == list(range(1, size + 1))
        assert all(row.rank == 1 + sum(other.rank < row.rank for other in standings) for row in standings)
        assert [row.rank for row in standings] == sorted(row.rank for row in standings)
        bye_points = len(list_byes(tournament)) if format == Format.SWISS else 0
        assert sum(row.points for row in standings) == len(list_matchups(tournament)) + bye_points


def test_round_robin_pairs_every_two_entrants_once():
    for tournament in simulate_all_sizes(Format.ROUND_ROBIN):
        entrant_numbers = range(1, len(tournament.entrants) + 1)
        assert Counter(list_matchups(tournament)) == Counter(map(frozenset, combinations(entrant_numbers, 2)))
        assert (1, 2) in [pairing.sides for pairing in tournament.rounds[-1]]


def test_swiss_has_no_rematch_and_assigns_bye_to_lowest_eligible_entrant():
    for tournament in simulate_all_sizes(Format.SWISS):
        assert len(set(list_matchups(tournament))) == len(list_matchups(tournament))
        assert len(set(list_byes(tournament))) == len(list_byes(tournament))
        for number, pairing in tournament.iterate_pairings():
            if not pairing.second and len(tournament.entrants) > 9:
                earlier_state = tournament.truncate_rounds(number - 1)
                points = {
                    row.number: row.points
                    for row in compute_standings(earlier_state)
                    if row.number not in list_byes(earlier_state)
                }
                assert points[pairing.first] == min(points.values())


def test_swiss_pairs_top_half_with_bottom_half_within_score_groups():
    tournament = play_all_rounds(create_tournament(Format.SWISS, 8), create_result_by_seeding)
    assert [pairing.sides for pairing in tournament.rounds[0]] == [(1, 5), (2, 6), (3, 7), (4, 8)]
    assert [pairing.sides for pairing in tournament.rounds[1]] == [(1, 3), (2, 4), (5, 7), (6, 8)]


@pytest.mark.parametrize("size", [*range(2, 15), 25])
def test_swiss_plays_all_requested_rounds_without_rematch(size):
    max_round_count = min(24, size - 1 + size % 2)
    for round_count in range(1 if size < 15 else 24, max_round_count + 1):
        for seed in range(3 if size < 15 else 1):
            check_schedule(Format.SWISS, size, round_count)
            tournament = play_all_rounds(
                create_tournament(Format.SWISS, size, swiss_rounds=round_count),
                create_random_result_factory(random.Random(seed)),
            )
            assert len(tournament.rounds) == round_count
            assert len(set(list_matchups(tournament))) == len(list_matchups(tournament)) == size // 2 * round_count
            assert len(set(list_byes(tournament))) == len(list_byes(tournament))


def test_swiss_with_more_rounds_than_opponents_is_rejected():
    with pytest.raises(InputError, match="6 entrants has at most 5 rounds without a rematch, and 6 were requested"):
        check_schedule(Format.SWISS, 6, 6)


@pytest.mark.parametrize(("format", "loss_limit"), [(Format.KNOCKOUT, 1), (Format.DOUBLE_KNOCKOUT, 2)])
def test_knockout_eliminates_all_but_champion_at_loss_limit(format, loss_limit):
    for tournament in simulate_all_sizes(format):
        champion, *others = compute_standings(tournament)
        assert champion.lost < loss_limit
        assert {row.lost for row in others} == {loss_limit}
        assert others[0].rank == 2


@pytest.mark.parametrize("format", Format)
def test_top_seeds_finish_first_and_second_when_better_seed_always_wins(format):
    for size in (2, 3, 4, 5, 8, 37, 64):
        standings = compute_standings(play_all_rounds(create_tournament(format, size), create_result_by_seeding))
        assert standings[0].number == 1
        assert standings[1].number == 2 or format == Format.SWISS


def test_knockout_assigns_byes_to_best_rated():
    assert sorted(list_byes(play_round(create_tournament(Format.KNOCKOUT, 37), create_result_by_seeding))) == list(
        range(1, 28)
    )


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize("size", [0, 1, 513])
def test_entrant_count_out_of_range_is_rejected(format, size):
    with pytest.raises(InputError, match="at least 2 entrants" if size < 2 else "at most"):
        create_next_round(create_tournament(format, size))


@pytest.mark.parametrize("format", Format)
def test_disqualified_entrants_are_not_paired_again_and_rank_last(format):
    for size in SIZES:
        rng = random.Random(size)
        tournament, disqualification_rounds = create_tournament(format, size), {}
        while next_state := play_round(tournament, create_random_result_factory(rng)):
            tournament = next_state
            number = rng.randint(1, size)
            if rng.random() < 0.4 and number not in disqualification_rounds and len(disqualification_rounds) < size - 1:
                tournament, disqualification_rounds[number] = (
                    disqualify_entrant(tournament, number),
                    len(tournament.rounds),
                )
        for round_number, pairing in tournament.iterate_pairings():
            assert all(round_number <= disqualification_rounds.get(side, round_number) for side in pairing.sides)
        assert {row.number for row in compute_standings(tournament)[size - len(disqualification_rounds) :]} == set(
            disqualification_rounds
        )
        # Pairing again from the final state reproduces each round.
        for number, pairings in list(enumerate(tournament.rounds))[-3:]:
            recomputed = create_next_round(tournament.truncate_rounds(number))
            assert [pairing[:3] for pairing in recomputed] == [pairing[:3] for pairing in pairings]


def test_round_robin_late_entry_plays_every_entrant():
    for size in range(2, 20):
        tournament = play_round(create_tournament(Format.ROUND_ROBIN, size), create_result_by_seeding)
        tournament = play_all_rounds(
            add_late_entrant(tournament, get_late_entry_round(tournament)), create_result_by_seeding
        )
        assert Counter(list_matchups(tournament)) == Counter(map(frozenset, combinations(range(1, size + 2), 2)))


def test_swiss_late_entry_plays_from_next_round():
    tournament = play_round(create_tournament(Format.SWISS, 9), create_result_by_seeding)
    tournament = play_all_rounds(
        add_late_entrant(tournament, get_late_entry_round(tournament)), create_result_by_seeding
    )
    assert [number for number, pairing in tournament.iterate_pairings() if 10 in pairing.sides] == [2, 3, 4, 5]
    with pytest.raises(InputError, match="last round"):
        get_late_entry_round(tournament)


def test_started_knockout_rejects_late_entry():
    with pytest.raises(InputError, match="bracket is drawn"):
        get_late_entry_round(play_round(create_tournament(Format.KNOCKOUT, 5), create_result_by_seeding))
