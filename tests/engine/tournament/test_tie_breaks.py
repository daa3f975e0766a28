import pytest

from maklum_engine.tournament.standings import compute_standings
from maklum_engine.tournament.state import Format, Outcome, Pairing, Reason, Result
from tests.engine.tournament.simulation import (
    DRAW,
    LOSS,
    WIN,
    create_result_by_seeding,
    create_tournament,
    disqualify_entrant,
    play_all_rounds,
)


@pytest.mark.parametrize(
    ("results", "outcome"),
    [
        ((), None),
        ((WIN,), Outcome(2, Reason.SCORE)),
        ((DRAW,), None),
        ((DRAW, WIN), Outcome(2, Reason.EXTRA_PAIRS)),
        ((Result((1, 1), (95, 90)), Result((2, 2), (88, 90))), Outcome(2, Reason.SEEDS)),
        ((DRAW, DRAW), Outcome(1, Reason.NUMBER)),
    ],
)
def test_drawn_knockout_match_is_decided_by_extra_pairs_then_seeds_then_rating(results, outcome):
    assert create_tournament(Format.KNOCKOUT, 2).get_outcome(1, Pairing(1, 2, 1, results)) == outcome


def test_entrants_equal_on_all_tie_breaks_share_rank():
    standings = compute_standings(play_all_rounds(create_tournament(Format.ROUND_ROBIN, 3), lambda *_: DRAW))
    assert [(row.number, row.rank, row.points) for row in standings] == [(1, 1, 1), (2, 1, 1), (3, 1, 1)]


def test_round_robin_tie_break_uses_head_to_head_before_score_lead():
    narrow_loss = Result((0.5, 1.5), (89, 91))
    results = {(1, 2): narrow_loss, (1, 3): WIN, (1, 4): WIN, (2, 3): WIN, (2, 4): LOSS, (3, 4): WIN}
    standings = compute_standings(
        play_all_rounds(create_tournament(Format.ROUND_ROBIN, 4), lambda _, pairing: results[pairing.sides])
    )
    assert [(row.number, row.points) for row in standings] == [(2, 2), (1, 2), (3, 1), (4, 1)]
    assert standings[0].score_lead < standings[1].score_lead


def test_cyclic_tie_is_broken_by_score_lead_then_seed_lead():
    results = {(1, 2): Result((2, 0), (91, 89)), (2, 3): WIN, (1, 3): LOSS}
    standings = compute_standings(
        play_all_rounds(create_tournament(Format.ROUND_ROBIN, 3), lambda _, pairing: results[pairing.sides])
    )
    assert [(row.number, row.seed_lead) for row in standings] == [(2, 48), (3, 0), (1, -48)]


def test_swiss_tie_break_sums_opponent_points():
    tournament = play_all_rounds(create_tournament(Format.SWISS, 12), create_result_by_seeding)
    standings = compute_standings(tournament)
    points = {row.number: row.points for row in standings}
    for row in standings:
        tables = [pairing.sides for _, pairing in tournament.iterate_pairings() if row.number in pairing.sides]
        assert row.tie_break == sum(points[side] for sides in tables for side in sides if side != row.number)
    keys = [(row.points, row.tie_break) for row in standings]
    assert keys == sorted(keys, reverse=True)


def test_round_robin_excludes_results_of_disqualified_entrant():
    tournament = disqualify_entrant(
        play_all_rounds(create_tournament(Format.ROUND_ROBIN, 4), create_result_by_seeding), 4
    )
    assert [row.points for row in compute_standings(tournament)] == [2, 1, 0, 0]


@pytest.mark.parametrize("format", [Format.KNOCKOUT, Format.DOUBLE_KNOCKOUT])
def test_runner_up_ranks_first_when_champion_is_disqualified(format):
    tournament = disqualify_entrant(play_all_rounds(create_tournament(format, 6), create_result_by_seeding), 1)
    assert play_all_rounds(tournament, create_result_by_seeding) == tournament
    assert [(row.number, row.rank) for row in compute_standings(tournament)[:2]] == [(2, 1), (3, 2)]
