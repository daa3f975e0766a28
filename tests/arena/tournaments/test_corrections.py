import pytest

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Match
from maklum_arena.tournaments.services.corrections import disqualify_entry, rerun_tables
from maklum_arena.tournaments.services.management import cancel_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_engine.record import RecordError
from maklum_engine.tournament.archive import check_tournament_record
from tests.arena.tournaments.factories import download_verified_record, load_snapshot, start_test_tournament
from tests.arena.tournaments.results import finish_round, finish_table, finish_tournament, get_void_match_ids


def disqualify_entrant(staff, tournament, number):
    return disqualify_entry(staff, tournament, tournament.entries.get(number=number).pk, "Copied code")


def get_standing_values(tournament):
    return {
        row.number: (row.points, row.tie_break, row.score_lead, row.seed_lead)
        for row in load_snapshot(tournament).standings
    }


def get_tables(tournament, **filters):
    return list(tournament.tables.filter(**filters).values("round", "number", "match", "results", "winner", "reason"))


@pytest.mark.parametrize("role", ["loser", "winner", "bye"])
def test_swiss_disqualification_preserves_results_and_tie_breaks(staff, client, role):
    tournament = start_test_tournament(staff, "swiss", 7)
    finish_tournament(tournament)
    standing_values, tables = get_standing_values(tournament), get_tables(tournament)
    table = tournament.tables.filter(round=tournament.rounds, second__isnull=role == "bye").first()
    number = max(table.pairing.sides) if role == "loser" else table.winner

    disqualify_entrant(staff, tournament, number)

    assert (get_standing_values(tournament), get_tables(tournament)) == (standing_values, tables)
    assert download_verified_record(client, tournament)["standings"][-1]["number"] == number


def test_second_disqualification_does_not_reverse_a_swiss_walkover(staff, client):
    tournament = start_test_tournament(staff, "swiss", 6)
    table = tournament.tables.first()
    assert disqualify_entrant(staff, tournament, table.first).voided_matches == [table.match_id]
    disqualify_entrant(staff, tournament, table.second)
    finish_tournament(tournament)
    assert (tournament.tables.first().winner, tournament.tables.first().reason) == (table.second, "walkover")
    download_verified_record(client, tournament)


def test_round_robin_disqualification_voids_its_results_for_everyone(staff, client):
    tournament = start_test_tournament(staff, "round-robin", 4)
    finish_tournament(tournament)
    disqualify_entrant(staff, tournament, 4)
    assert [row["points"] for row in download_verified_record(client, tournament)["standings"]] == [2, 1, 0, 0]


@pytest.mark.parametrize("format", ["knockout", "double-knockout"])
def test_disqualified_champion_changes_only_the_winner_of_the_final(staff, client, format):
    tournament = start_test_tournament(staff, format, 6)
    finish_tournament(tournament)
    *earlier, final = get_tables(tournament)
    disqualify_entrant(staff, tournament, 1)
    assert get_tables(tournament) == [*earlier, final | {"winner": 2, "reason": "walkover"}]
    assert not get_void_match_ids()
    assert download_verified_record(client, tournament)["standings"][0]["number"] == 2


def test_semi_final_rerun_preserves_the_table_of_a_disqualified_finalist(staff, client):
    tournament = start_test_tournament(staff, "knockout", 4)
    finish_round(tournament)
    own_semi_final = get_tables(tournament, round=1, number=1)
    disqualify_entrant(staff, tournament, 1)

    rerun_tables(staff, tournament, 1, 2, "Power cut")
    finish_tournament(tournament, max)

    assert get_tables(tournament, round=1, number=1) == own_semi_final
    assert [row["number"] for row in download_verified_record(client, tournament)["standings"]] == [3, 2, 4, 1]


def test_table_of_a_disqualified_entrant_is_not_rerun(staff):
    tournament = start_test_tournament(staff, "swiss", 4)
    finish_tournament(tournament)
    disqualify_entrant(staff, tournament, 1)
    with pytest.raises(ServiceError, match="one of its bots is disqualified"):
        rerun_tables(staff, tournament, 1, 1, "Power cut")
    assert list(rerun_tables(staff, tournament, 1, None, "Power cut").table_changes) == ["table:1:2"]


@pytest.mark.parametrize("format", ["swiss", "knockout", "double-knockout", "round-robin"])
def test_rerun_with_the_same_winner_voids_no_later_match(staff, client, format):
    tournament = start_test_tournament(staff, format, 8)
    finish_tournament(tournament)
    first, *others = get_tables(tournament)
    match_count = Match.objects.count()

    rerun_tables(staff, tournament, 1, 1, "Power cut")
    finish_tournament(tournament)

    assert get_tables(tournament)[1:] == others
    assert (get_void_match_ids(), Match.objects.count()) == ({first["match"]}, match_count + 1)
    assert download_verified_record(client, tournament)["reruns"] == [
        {"round": 1, "table": 1, "previous_scores": [[1, 0]]}
    ]


def test_knockout_rerun_with_another_winner_voids_only_its_branch(staff, client):
    tournament = start_test_tournament(staff, "knockout", 8)
    finish_tournament(tournament)
    match_ids = {table.key: table.match_id for table in tournament.tables.all()}

    effect = rerun_tables(staff, tournament, 1, 2, "Power cut")
    assert (effect.voided_matches, effect.dependent_matches) == ([match_ids[1, 2]], [match_ids[2, 1], match_ids[3, 1]])
    assert "from round 2 on are provisional" in client.get("/tournaments/final/rounds/").text
    finish_round(tournament, max)
    finish_tournament(tournament)

    # Entrant 1 beats its new opponent, so the final has the same entrants.
    assert get_void_match_ids() == {match_ids[1, 2], match_ids[2, 1]}
    assert list(tournament.audit.get(action="void").changes) == ["table:2:1"]
    download_verified_record(client, tournament)


def test_swiss_rerun_with_another_winner_preserves_unchanged_pairings(staff, client):
    def get_matches_by_pairing():
        return {(table.round, frozenset(table.pairing.sides)): table.match_id for table in tournament.tables.all()}

    tournament = start_test_tournament(staff, "swiss", 12, swiss_rounds=3)
    finish_tournament(tournament)
    before = get_matches_by_pairing()
    del before[2, frozenset(tournament.tables.get(round=2, number=1).pairing.sides)]

    rerun_tables(staff, tournament, 2, 1, "Power cut")
    finish_round(tournament, max)
    finish_tournament(tournament)

    after = get_matches_by_pairing()
    unchanged = before.keys() & after.keys()
    assert 0 < sum(round_number == 3 for round_number, _ in unchanged) < 6
    assert all(before[pairing] == after[pairing] for pairing in unchanged)
    record = download_verified_record(client, tournament)
    record["rounds"][2][0]["second"] = record["rounds"][2][1]["second"]
    with pytest.raises(RecordError, match="round 3, pairing"):
        check_tournament_record(record)


def test_rerun_removes_the_second_final_and_preserves_its_disqualification(staff, client):
    tournament = start_test_tournament(staff, "double-knockout", 3)
    while tournament.rounds < 4:
        finish_round(tournament)
    finish_round(tournament, max)
    finish_tournament(tournament)
    assert tournament.rounds == 5
    disqualify_entrant(staff, tournament, 3)

    rerun_tables(staff, tournament, 4, 1, "Power cut")
    finish_tournament(tournament)

    assert tournament.rounds == 4
    assert [row["disqualified"] for row in download_verified_record(client, tournament)["standings"]] == [
        False,
        False,
        True,
    ]


def test_verification_rejects_a_record_without_a_match_before_a_disqualification(staff, client):
    tournament = start_test_tournament(staff, "swiss", 4)
    finish_tournament(tournament)
    disqualify_entrant(staff, tournament, 1)
    record = download_verified_record(client, tournament)
    del record["matches"][0]
    with pytest.raises(RecordError, match="round 1, table 1: its match is missing"):
        check_tournament_record(record)


def test_disqualification_preserves_a_finished_uncounted_match(staff):
    tournament = start_test_tournament(staff, "swiss", 4)
    table = tournament.tables.first()
    finish_table(table, table.second)
    assert disqualify_entrant(staff, tournament, table.first).voided_matches == []
    advance_tournaments()
    assert tournament.tables.first().reason == "score"


def test_cancelled_tournament_cannot_be_corrected(staff):
    tournament = start_test_tournament(staff, "swiss", 4)
    cancel_tournament(staff, tournament, "Flood")
    with pytest.raises(ServiceError, match="cancelled"):
        disqualify_entrant(staff, tournament, 1)
    with pytest.raises(ServiceError, match="cancelled"):
        rerun_tables(staff, tournament, 1, None, "Power cut")
