"""The bytes that a spectator receives must not depend on anything that is still hidden."""

import json
import re
from contextlib import closing

import httpx
from django.utils import timezone

from maklum_arena.models import Presentation, Tournament
from maklum_arena.tournaments.services import presentations
from maklum_arena.tournaments.services.visibility import reveal_results
from tests.arena.factories import create_client, create_user
from tests.arena.tournaments.factories import start_test_tournament
from tests.arena.tournaments.results import finish_round, finish_tournament
from tests.arena.tournaments.test_hidden import fetch_visible_content
from tests.asgi_server import serve_application
from tests.event_streams import EventStream, wait_for_refresh

PROJECTOR = "/tournaments/final/projector/"


class RawStream(EventStream):
    def __init__(self, server, user=None):
        cookies = {"sessionid": create_client(user).cookies["sessionid"].value} if user else None
        headers = {"Accept-Encoding": "identity"}
        super().__init__(f"{server.url}/events/", params={"url": PROJECTOR}, cookies=cookies, headers=headers)
        self._chunks, self._buffer = self.response.iter_raw(), b""

    def read_bytes(self):
        """Everything up to the end of the next event, except heartbeats."""
        while b"}\n\n" not in self._buffer:
            self._buffer += next(self._chunks)
        event, _, self._buffer = self._buffer.partition(b"}\n\n")
        return event.replace(b":\n\n", b"") + b"}"


def parse_game(event):
    heading = json.loads(event.partition(b"data: ")[2])["regions"]["projector-heading"]
    return json.loads(re.search(r'type="application/json">(.*?)</script>', heading)[1])


def end_game_by_forfeit():
    """Replace the rest of the stored game, so that the choice on the board is its last."""
    presentation = Presentation.objects.get()
    record = presentation.game_record
    record |= {"choices": record["choices"][: presentation.step_index], "ending": "crash", "offender": "north"}
    presentation.save()


def test_spectator_bytes_do_not_depend_on_later_choices_or_rounds(asgi_server, staff, client):
    tournament = start_test_tournament(staff, "double-knockout", 4, hidden=True)
    finish_round(tournament)
    presentations.start_presentation(staff, tournament, 1, is_paused=True)
    choices = Presentation.objects.get().game.choices
    with (
        closing(RawStream(asgi_server)) as stream,
        closing(RawStream(asgi_server, create_user("fan"))) as user_stream,
        closing(RawStream(asgi_server, create_user("fan2"))) as second_user_stream,
    ):
        streams = [stream, user_stream, second_user_stream]
        for choice_number in range(4):
            if choice_number:
                presentations.step_presentation(staff, tournament)
            [event] = {stream.read_bytes() for stream in streams}
            game = parse_game(event)
            assert [choice["name"] for choice in game["animation"]["choices"]] == list(choices[:choice_number][-1:])
            assert (game["choice_number"], game["result"]) == (choice_number, None)
            assert b"/matches/" not in event
        assert len(asgi_server.application.streams.hub.channels) == 2, "One render for visitors and one for users"
        cached_page, content = httpx.get(asgi_server.url + PROJECTOR), fetch_visible_content(client, tournament)

        end_game_by_forfeit()
        finish_tournament(tournament, max)
        wait_for_refresh(asgi_server)
        with closing(RawStream(asgi_server)) as late_stream:
            assert late_stream.read_bytes() == event
        page = httpx.get(asgi_server.url + PROJECTOR)
        assert (page.content, page.headers["ETag"]) == (cached_page.content, cached_page.headers["ETag"])
        assert fetch_visible_content(client, tournament) == content

        # The next event is the organiser's step, so the hidden changes caused none.
        presentations.step_presentation(staff, tournament)
        assert all("crashed" in parse_game(stream.read_bytes())["result"] for stream in streams)


def test_hidden_second_final_causes_no_event_between_games(asgi_server, staff):
    tournament = start_test_tournament(staff, "double-knockout", 2, hidden=True)
    finish_round(tournament)
    reveal_results(staff, tournament, 1)
    with closing(RawStream(asgi_server)) as stream, closing(RawStream(asgi_server, staff)) as organiser_stream:
        events = [stream.read_bytes(), organiser_stream.read_bytes()]
        finish_tournament(tournament, max)
        assert tournament.rounds == 3
        wait_for_refresh(asgi_server)
        Tournament.objects.update(name="Sentinel")
        for next_event, event in zip([stream.read_bytes(), organiser_stream.read_bytes()], events, strict=True):
            assert next_event.partition(b"\n")[2].replace(b"Sentinel", b"Final") == event.partition(b"\n")[2]


def test_last_choice_lasts_as_long_as_it_would_in_a_longer_game(staff, monkeypatch):
    tournament = start_test_tournament(staff, "knockout", 2, hidden=True)
    finish_round(tournament)
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    presentations.start_presentation(staff, tournament, 1)
    presentations.step_presentation(staff, tournament)
    expected_time = Presentation.objects.get().step_ends_at
    end_game_by_forfeit()
    presentations.step_presentation(staff, tournament, is_backward=True)
    presentations.step_presentation(staff, tournament)
    assert Presentation.objects.get().step_ends_at == expected_time > now


def test_new_web_process_resumes_at_the_same_choice(asgi_server, staff):
    tournament = start_test_tournament(staff, "knockout", 2, hidden=True)
    finish_round(tournament)
    presentations.start_presentation(staff, tournament, 1)
    presentations.step_presentation(staff, tournament)
    with serve_application() as new_server, closing(RawStream(new_server)) as stream:
        game = parse_game(stream.read_bytes())
    assert (game["choice_number"], game["paused"]) == (1, True)
