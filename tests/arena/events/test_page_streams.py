"""Each other kind of topic pushes its change, with the content that its subscriber may see."""

from maklum_arena.editor.schemas import DraftIn
from maklum_arena.editor.services.drafts import create_draft
from maklum_arena.matches.services.lifecycle import create_match, enqueue_match
from maklum_arena.models import Bot, BotVisit, Draft, Ladder, Match, Rating, User, Version
from maklum_engine.terms import Terms
from tests.arena.bots.course_helpers import finish_match
from tests.arena.factories import create_user, finish_trials, upload_bot
from tests.arena.tournaments.factories import create_versions
from tests.event_streams import wait_for_refresh

NOT_FOUND = {"status": 404}


def test_a_verdict_is_pushed_and_only_its_author_gets_the_diagnosis(asgi_server, open_stream):
    author = create_user()
    version = upload_bot(author)
    streams = [open_stream(version.get_absolute_url(), user) for user in (author, create_user("rival"), None)]
    bot_stream = open_stream(version.bot.get_absolute_url(), author)
    assert all('data-region="live"' in stream.read_html() for stream in [*streams, bot_stream])
    finish_trials(version)
    own_html, *other_pages = [stream.read_until('id="version" data-region="final"') for stream in streams]
    diagnosis = str(Version.objects.get(pk=version.pk).diagnosis)[:20]
    assert diagnosis in own_html
    assert not any(diagnosis in html for html in other_pages)
    bot_stream.read_until('id="versions" data-region="final"')
    assert not BotVisit.objects.exists()


def test_a_private_match_reaches_its_requester_and_no_public_stream(asgi_server, open_stream):
    first, second = create_versions(2)
    public_streams = [
        open_stream(path, user) for path in ("/", "/matches/") for user in (None, create_user(f"u{len(path)}"))
    ]
    for stream in public_streams:
        stream.read_html()
    match = create_match(
        Match.Kind.CHALLENGE,
        first,
        second,
        Terms(pairs=1),
        audience=Match.Audience.REQUESTER,
        requester_id=first.bot.owner_id,
    )
    for user in None, create_user("rival"):
        assert open_stream(match.get_absolute_url(), user).read_event() == NOT_FOUND
    owner_stream = open_stream(match.get_absolute_url(), first.bot.owner)
    assert 'data-region="live"' in owner_stream.read_html()
    finish_match(enqueue_match(match))
    owner_stream.read_until('id="match" data-region="final"')
    wait_for_refresh(asgi_server)

    public_match = create_match(Match.Kind.CHALLENGE, *create_versions(2), Terms(pairs=1))
    finish_match(enqueue_match(public_match))
    for stream in public_streams:
        html = stream.read_html()
        assert f'"{public_match.get_absolute_url()}"' in html
        assert f'"{match.get_absolute_url()}"' not in html


def test_rankings_mark_each_users_own_rows_in_each_language(asgi_server, open_stream):
    (version,) = create_versions(1)
    ladder = Ladder.objects.get(slug="maklum")
    Rating.objects.create(
        ladder=ladder, version=version, elo=1000, margin=50, pairs=9, rank=1, best_rank=1, worst_rank=1
    )
    users = create_user("first"), version.bot.owner, create_user("second"), None
    streams = [*(open_stream("/rankings/", user) for user in users), open_stream("/rankings/", None, "th")]
    Bot.objects.filter(pk=version.bot_id).update(name="sentinel")
    pages = [stream.read_until("sentinel") for stream in streams]
    assert ["own-row" in html for html in pages] == [False, True, False, False, False]
    assert ["Language" in html for html in pages] == [True, True, True, True, False]
    assert len(asgi_server.application.streams.hub.channels) == 4


def test_the_queue_is_pushed(asgi_server, open_stream):
    streams = [open_stream("/queue/", user) for user in (None, create_user(), create_user("staff", admin=True))]
    first_pages = [stream.read_html() for stream in streams]
    enqueue_match(create_match(Match.Kind.CHALLENGE, *create_versions(2), Terms(pairs=1)))
    for stream, first_page in zip(streams, first_pages, strict=True):
        assert stream.read_html().count(">1<") == first_page.count(">1<") + 1


def test_a_draft_stream_is_private_and_ends_at_logout_or_a_ban(open_stream):
    author = create_user()
    draft = create_draft(author, DraftIn(name="mine", language="python"))
    path = f"{draft.get_absolute_url()}files/"
    assert open_stream(path).read_event() == {"status": 401}
    assert open_stream(path, create_user("rival")).read_event() == NOT_FOUND
    first_stream, second_stream = open_stream(path, author), open_stream(path, author)
    assert first_stream.read_event() == second_stream.read_event() == {"revision": draft.revision, "files": None}
    first_stream.client.logout()
    Draft.objects.update(revision=7)
    assert first_stream.read_event() == {"status": 401}
    assert second_stream.read_event()["revision"] == 7
    User.objects.filter(pk=author.pk).update(is_active=False)
    assert second_stream.read_event() == {"status": 401}
