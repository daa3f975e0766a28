"""“Try this position”: a run that requests one choice."""

import pytest

from maklum_arena.models import Analysis, Match
from tests.arena.editor.requests import create_draft, post_run
from tests.arena.factories import store_house_match
from tests.browser.scenarios import create_version, store_match

ECHOING = """
import sys
for line in sys.stdin:
    words = line.split()
    if words[0] == "maklum":
        print("ready", flush=True)
    elif words[0] == "choose":
        print(line, end="", file=sys.stderr, flush=True)
        print("sow", max(pit for pit in range(1, 8) if words[pit + 1] != "0"), "last pit", flush=True)
"""


@pytest.mark.parametrize("seat", ["south", "north"])
def test_draft_receives_the_request_of_the_position_and_the_time_left(client, finish_run, seat):
    run = finish_run(opponent="house:random", seed=1)
    number = 1 if seat == "south" else 2
    replay = client.get(f"/editor/runs/{run['id']}/").json()["replays"][number - 1]["replay"]
    requests = {
        index: turn["request"]
        for index, turns in enumerate(replay["turns"])
        for turn in turns
        if turn.get("request", "").startswith(f"choose {seat}")
    }
    index, request = list(requests.items())[3]

    query = finish_run(ECHOING, position={"run": run["id"], "game": number, "choice": index + 1, "seat": seat})

    *expected_words, expected_ms = request.split()
    *words, ms = query["answer"]["log"].split()
    assert words == expected_words
    assert 1000 < int(ms) <= int(expected_ms)
    assert query["answer"]["pit"] == max(pit for pit in range(1, 8) if words[pit + 1] != "0")
    assert query["answer"]["played_pit"] == replay["choices"][index]["pits"][number - 1]
    assert (query["answer"]["comment"], query["games"]) == ("last pit", [])


def test_position_must_exist_in_a_match_that_the_user_may_see(client):
    match = store_house_match()

    def get_status(**fields):
        position = {"match": match.pk, "game": 1, "choice": 1, "seat": "south", **fields}
        return post_run(client, position=position).status_code

    assert [get_status(), get_status(choice=999), get_status(match=None), get_status(game=3)] == [201, 400, 400, 404]
    Match.objects.update(audience=Match.Audience.STAFF)
    assert get_status() == 404
    draft = create_draft(client)
    for path in ("/editor/", f"/editor/drafts/{draft['id']}/"):
        assert client.get(path, {"match": match.pk, "game": 1}).status_code == 404


def test_link_opens_the_losing_bots_draft_at_its_worst_analysed_choice(client):
    match = store_match(create_version("rival", "winner"), create_version("author", "Loser"), ("sampan", "random"))
    draft = create_draft(client, name="loser")
    create_draft(client, name="newer")
    choices = match.record.load_games()[0].choices
    worst_index = [index for index, choice in enumerate(choices) if choice.startswith("N")][1]
    positions = [{"choices": [{"seat": 1, "loss": int(index == worst_index)}]} for index in range(len(choices))]
    Analysis.objects.create(match=match, game=1, result={"positions": positions})

    data = client.get("/editor/", {"match": match.pk, "game": 1}, follow=True).context["editor_data"]

    assert data["draft"]["id"] == draft["id"]
    assert (data["linked_game"]["seat"], data["linked_game"]["choice_index"]) == (1, worst_index)
