"""The organiser's commands, and the scheduler's steps, while a deciding game is shown."""

import math

import pytest
from django.utils import timezone

from maklum_arena.models import Presentation, Tournament
from maklum_arena.tournaments.services.corrections import disqualify_entry, rerun_tables
from maklum_arena.tournaments.services.presentations import advance_presentations
from maklum_arena.tournaments.services.visibility import hide_results, reveal_results
from tests.arena.factories import create_client
from tests.arena.tournaments.factories import download_verified_record, load_snapshot, start_test_tournament
from tests.arena.tournaments.results import finish_round, finish_tournament

API_PATH = "/api/v1/tournaments/final/presentation"


@pytest.fixture
def tournament(staff):
    tournament = start_test_tournament(staff, "knockout", 4, hidden=True)
    finish_tournament(tournament)
    return tournament


@pytest.fixture
def send_command(staff):
    """A function that posts a command as the organiser, and returns the game or the error message."""
    staff_client = create_client(staff)

    def send_command(command, **body):
        response = staff_client.post(f"{API_PATH}/{command}", body, content_type="application/json")
        return response.json()["game" if response.status_code == 200 else "detail"]

    return send_command


def run_due_step():
    Presentation.objects.update(step_ends_at=timezone.now())
    advance_presentations()


def get_revealed_round_count():
    return Tournament.objects.get().revealed_round_count


def test_scheduler_plays_every_choice_and_the_result_before_it_reveals(tournament, send_command, client):
    assert advance_presentations() == math.inf
    game = send_command("start", round=1)
    assert (game["table"], game["title"], game["choice_number"]) == (1, "Semi-finals", 0)
    assert advance_presentations() <= 4
    stored_game, states = Presentation.objects.get().game, []
    while get_revealed_round_count() == 0:
        run_due_step()
        states.append(client.get(API_PATH).json()["game"])
    *choice_states, result_state, last_state = states
    shown_choices = [choice["name"] for state in choice_states for choice in state["animation"]["choices"]]
    assert shown_choices == list(stored_game.choices)
    assert {state["result"] for state in choice_states} == {None}
    assert result_state["result"].startswith(f"{load_snapshot(tournament).get_competitor(1).label} wins")
    assert last_state is None
    assert not Presentation.objects.exists()


def test_pause_step_back_speed_and_resume(tournament, send_command, client):
    send_command("start", round=1)
    assert send_command("pause")["paused"]
    run_due_step()
    assert [send_command(command)["choice_number"] for command in ("back", "step", "step", "back")] == [0, 1, 2, 1]
    assert send_command("start", round=1)["choice_number"] == 1
    duration_ms = client.get(API_PATH).json()["game"]["animation"]["duration_ms"]
    assert send_command("speed", speed=4)["animation"]["duration_ms"] == duration_ms // 4
    assert send_command("speed", speed=3) == "The speed must be one of 1, 2, 4."
    run_due_step()
    game = send_command("resume")
    assert (game["paused"], game["choice_number"]) == (False, 2)
    assert send_command("step")["paused"]


def test_skip_reveals_and_stop_does_not(tournament, send_command, client):
    assert send_command("start", round=2) == "Only round 1 can be shown now."
    assert send_command("start", round=1, table=3) == "No game was played at round 1, table 3."
    expected_entries = {load_snapshot(tournament).get_competitor(number).entry_id for number in (2, 3)}
    assert set(send_command("start", round=1, table=2)["entries"]) == expected_entries
    assert (send_command("stop"), get_revealed_round_count()) == (None, 0)
    assert send_command("skip") == "No game is being shown."
    for round_number in 1, 2:
        send_command("start", round=round_number)
        assert (send_command("skip"), get_revealed_round_count()) == (None, round_number)
    actions = [event["action"] for event in download_verified_record(client, tournament)["audit"]]
    assert actions.count("present") == 3


def test_last_finished_round_of_a_public_tournament_can_be_replayed(staff, send_command, client):
    tournament = start_test_tournament(staff, "swiss", 4)
    assert send_command("start", round=1) == "Round 1 has not finished yet."
    finish_round(tournament)
    assert send_command("start", round=1)["title"] == "Round 1 · Table 1"
    hide_results(staff, tournament)
    assert client.get(API_PATH).json() == {"game": None}


def test_default_table_is_on_the_winners_side_and_has_a_game(staff, send_command):
    tournament = start_test_tournament(staff, "double-knockout", 4, hidden=True)
    disqualify_entry(staff, tournament, tournament.entries.get(number=4).pk, "Copied code")
    finish_tournament(tournament, max)
    assert send_command("start", round=1)["table"] == 2
    reveal_results(staff, tournament, 1)
    assert send_command("start", round=2)["title"] == "Winners' side · Winners' final"


def test_round_without_a_game_is_revealed_at_once(staff, send_command):
    tournament = start_test_tournament(staff, "knockout", 2, hidden=True)
    disqualify_entry(staff, tournament, tournament.entries.get(number=2).pk, "Copied code")
    assert (send_command("start", round=1), get_revealed_round_count()) == (None, 1)


@pytest.mark.parametrize(("round_number", "rerun_table"), [(1, 1), (2, 2)])
def test_rerun_of_the_table_or_of_an_earlier_round_ends_the_game(
    staff, tournament, send_command, client, round_number, rerun_table
):
    reveal_results(staff, tournament, round_number - 1)
    send_command("start", round=round_number)
    rerun_tables(staff, tournament, 1, rerun_table, "The clock was wrong")
    assert client.get(API_PATH).json() == {"game": None}
    run_due_step()
    assert not Presentation.objects.exists()


def test_game_pauses_at_its_result_while_another_table_is_rerun(staff, tournament, send_command, client):
    send_command("start", round=1)
    rerun_tables(staff, tournament, 1, 2, "The clock was wrong")
    Presentation.objects.update(step_index=len(Presentation.objects.get().game.choices) + 1)
    run_due_step()
    assert client.get(API_PATH).json()["game"]["paused"]
    assert send_command("resume") == "Round 1 has not finished yet."
    finish_round(tournament)
    assert (send_command("resume"), get_revealed_round_count()) == (None, 1)


def test_page_commands_report_bad_input(staff, tournament):
    staff_client, path = create_client(staff), "/tournaments/final/reveal/"
    assert "The command is unknown." in staff_client.post(path, {"command": "\0"}, follow=True).text
    response = staff_client.post(path, {"command": "start", "round": "x"}, headers={"Accept": "application/json"})
    assert response.json() == {"error": "Only round 1 can be shown now."}
