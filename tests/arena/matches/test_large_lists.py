"""Lists whose queries are shaped for a large site return the same rows as the plain query."""

import pytest
from django.test import RequestFactory

from maklum_arena.ladders.selectors import get_house_version, paginate_head_to_head
from maklum_arena.matches import admin as match_admin
from maklum_arena.models import Ladder, Pairing, Version
from tests.arena.factories import create_client, create_user, store_house_match, upload_bot


@pytest.mark.parametrize("common_word_bot_count", [1, 100])
def test_match_search_finds_the_same_rows_for_common_and_rare_words(site, monkeypatch, common_word_bot_count):
    monkeypatch.setattr(match_admin, "COMMON_WORD_BOT_COUNT", common_word_bot_count)
    monkeypatch.setattr(match_admin.MatchAdmin, "list_per_page", 1)
    client = create_client(create_user(admin=True))
    first, _other, last = (store_house_match(name, "random") for name in ("greedy", "raft", "greedy"))

    responses = [client.get("/admin/arena/match/", {"q": "GREED rand", "p": number}) for number in (1, 2)]

    assert [list(response.context["cl"].result_list) for response in responses] == [[last], [first]]
    assert "p=2" in responses[0].text and "9999" not in responses[0].text.replace(",", "")


def test_version_search_matches_bot_owner_and_hash(site):
    staff = create_user("staff", admin=True)
    version, client = upload_bot(staff, "mine"), create_client(staff)

    for text in ("INE", "taf mine", version.sha256[:12].upper()):
        assert list(client.get("/admin/arena/version/", {"q": text}).context["cl"].result_list) == [version]


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_head_to_head_pages_merge_both_seats_in_order(site, size):
    ladder, version = Ladder.objects.first(), get_house_version("greedy")
    Pairing.objects.all().delete()
    opponents = list(Version.objects.exclude(pk=version.pk).order_by("sha256", "bot__name"))
    for opponent in opponents:
        first_id, second_id = sorted((version.pk, opponent.pk))
        Pairing.objects.create(ladder=ladder, first_id=first_id, second_id=second_id, wins=1)

    url, listed_opponents = "/", []
    while url:
        page = paginate_head_to_head(RequestFactory().get(url), ladder, version, size)
        assert 0 < len(page.items) <= size
        url, listed_opponents = page.next, listed_opponents + [row.opponent for row in page.items]

    assert listed_opponents == opponents[::-1]
