"""A game's page, embed page and download: content, visibility and query count."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from maklum_arena.challenges.services import create_challenge
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import Ladder, Match, Version
from maklum_engine.record import check_game_record
from tests.arena.factories import create_client, create_user, store_house_match, upload_bot
from tests.arena.replays.page_data import read_script_data
from tests.samples import VERBOSE

pytestmark = pytest.mark.usefixtures("site")

# It passes its trial, and crashes in any match of the `masters` ladder.
CRASHING_SOURCE = """
from maklum_engine import run

def choose(position):
    if position.rules.sweep_leftovers and position.store(position.seat):
        raise RuntimeError("private traceback")
    return position.legal_pits()[0]

run(choose)
"""


@pytest.fixture
def match_with_owners(run_pending_jobs):
    """A public match and its two owners. The first bot prints logs and comments, and the second crashes."""
    verbose_owner, crashing_owner = create_user("verbose_owner"), create_user("crashing_owner")
    versions = upload_bot(verbose_owner, "verbose", VERBOSE), upload_bot(crashing_owner, "crashes", CRASHING_SOURCE)
    run_pending_jobs()
    first, second = (Version.objects.get(pk=version.pk) for version in versions)
    match = create_challenge(verbose_owner, first, second, 1, Ladder.objects.get(slug="masters"))
    run_pending_jobs()
    return match, verbose_owner, crashing_owner


def test_logs_comments_and_diagnoses_are_visible_only_to_owner_and_staff(client, match_with_owners):
    match, verbose_owner, crashing_owner = match_with_owners
    private_texts = ("private log", "private comment", "private traceback")
    cases = [
        (client, []),
        (create_client(create_user("unrelated")), []),
        (create_client(verbose_owner), ["private log", "private comment"]),
        (create_client(crashing_owner), ["private traceback"]),
        (create_client(create_user("admin", admin=True)), list(private_texts)),
    ]
    for user_client, expected_texts in cases:
        for number in (1, 2):
            url = f"/matches/{match.pk}/games/{number}/"
            page = user_client.get(url).text
            assert [text for text in private_texts if text in page] == expected_texts
            assert "crashed or exited" in page
            assert "log <script>" not in page
            for public in (user_client.get(f"{url}embed/"), user_client.get(f"{url}download/")):
                assert public.status_code == 200
                assert not any(text in public.text for text in private_texts)


def test_comment_is_attached_to_its_choice_and_seat(match_with_owners):
    match, verbose_owner, _crashing_owner = match_with_owners
    replay = read_script_data(create_client(verbose_owner).get(f"/matches/{match.pk}/games/2/"), "replay")
    assert replay["choices"]
    for choice, turns in zip(replay["choices"], replay["turns"], strict=False):
        assert [turn["seat"] for turn in turns if "comment" in turn] == ([1] if choice["pits"][1] else [])


def test_downloaded_record_matches_stored_game(client):
    match = store_house_match()
    response = client.get(f"/matches/{match.pk}/games/2/download/")
    assert "attachment" in response["Content-Disposition"]
    assert check_game_record(response.json()) == match.record.load_games()[1]


def test_only_embed_page_allows_framing(client):
    url = f"/matches/{store_house_match().pk}/games/1/"
    page, embed = client.get(url), client.get(f"{url}embed/")
    assert page["X-Frame-Options"] == "DENY"
    assert "frame-ancestors 'none'" in page["Content-Security-Policy"]
    assert "X-Frame-Options" not in embed
    assert "frame-ancestors" not in embed["Content-Security-Policy"]
    assert "default-src 'self'" in embed["Content-Security-Policy"]
    assert not embed.cookies


def test_hidden_game_is_excluded_from_embed_and_home_pages(client):
    match = store_house_match()
    url = f"/matches/{match.pk}/games/1/"
    assert f"/matches/{match.pk}/games/" in client.get("/").text

    Match.objects.update(audience=Match.Audience.STAFF)
    staff = create_client(create_user(admin=True))
    assert staff.get(url).status_code == 200
    assert "iframe" not in staff.get(url).text
    assert staff.get(f"{url}embed/").status_code == 404
    assert f"/matches/{match.pk}/games/" not in staff.get("/").text
    for suffix in ("", "embed/", "download/", "analysis/"):
        assert client.get(url + suffix).status_code == 404


def test_missing_or_void_game_returns_404(client):
    match = store_house_match()
    for number in (0, 3, 10**30):
        assert client.get(f"/matches/{match.pk}/games/{number}/").status_code == 404
    void_match(match, "test")
    assert client.get(f"/matches/{match.pk}/games/1/").status_code == 404


def test_home_page_has_animation_without_finished_games(client):
    assert read_script_data(client.get("/"), "showcase")["choices"]


def test_query_count_is_independent_of_pair_count(client):
    query_counts = []
    for pairs in (1, 6):
        match = store_house_match(pairs=pairs)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/matches/{match.pk}/games/1/").status_code == 200
        query_counts.append(len(queries))
    assert query_counts[0] == query_counts[1]
