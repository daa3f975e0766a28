"""After each kind of write, every public route gives the same response from the cache as from a fresh render."""

import re

from django.db import connection
from django.test import Client

from maklum_arena.accounts.services.management import ban_user, delete_account, lift_ban, rename_account
from maklum_arena.bots.services.management import rename_bot
from maklum_arena.models import Bot, Match, SiteSettings, Tournament, Worker
from maklum_arena.scheduler.loop import refit_changed_ladders
from maklum_platform.server import page_cache
from tests.arena.factories import store_house_match
from tests.arena.sample_site import build_sample_site
from tests.arena.test_access import CASES, SECRETS, fill_placeholders

# A rating chart ends at the time of its render.
CHART_END_PATTERN = re.compile(r"\b\d{10}(\.\d+)?\b")


def is_cached(visitor, path):
    """The body is not read, because an event stream never ends."""
    with visitor.stream("GET", path) as response:
        return "ETag" in response.headers


def test_cached_responses_equal_fresh_ones_after_each_write(asgi_server, visitor, run_pending_jobs, monkeypatch):
    monkeypatch.setattr(page_cache, "REVALIDATION_SECONDS", 3600)  # Only the database's version may reveal a write.
    sample_site = build_sample_site(run_pending_jobs)
    Worker.objects.all().delete()  # Its heartbeat would expire by the clock.
    owner, staff, names = sample_site.users["owner"], sample_site.users["staff"], sample_site.names
    fresh_client = Client(headers={"Host": f"127.0.0.1:{asgi_server.port}"})
    paths = [fill_placeholders(case.path, names) for case in CASES if case.method == "GET" and case.statuses[0] == 200]
    responses = {path: visitor.get(path) for path in paths if is_cached(visitor, path)}
    assert len(responses) > len(paths) * 3 / 4
    for path, response in responses.items():
        assert "Set-Cookie" not in response.headers, path
        assert not any(text in response.text for text in ("csrfmiddlewaretoken", *SECRETS)), path

    hidden, finished, upcoming = (
        Tournament.objects.filter(slug=names[name]) for name in ("hidden", "finished", "upcoming")
    )
    writes = {
        "result": lambda: (store_house_match(), refit_changed_ladders()),
        "rename": lambda: (
            rename_account(owner, "renamed"),
            rename_bot(owner, Bot.objects.get(pk=names["bot"]), "new"),
        ),
        "hide and reveal": lambda: (finished.update(hidden=True), hidden.update(hidden=False)),
        "raw SQL": lambda: connection.cursor().execute("UPDATE arena_ladder SET name = 'Raw'"),
        "ban": lambda: ban_user(owner, staff),
        "visibility": lambda: Match.objects.filter(pk=names["match"]).update(audience=Match.Audience.STAFF),
        "deletion": lambda: (
            upcoming.update(status="cancelled"),
            finished.update(hidden=False),
            lift_ban(owner, staff),
            delete_account(owner, staff),
        ),
        "login only": lambda: SiteSettings.objects.update(login_required=True),
    }
    for name, write in writes.items():
        write()
        old_responses, responses = responses, {path: visitor.get(path) for path in responses}
        assert any(response.text != old_responses[path].text for path, response in responses.items()), name
        for path, response in responses.items():
            fresh = fresh_client.get(path)
            assert response.status_code == fresh.status_code, (name, path)
            if fresh.status_code == 200:
                assert CHART_END_PATTERN.sub("", response.text) == CHART_END_PATTERN.sub("", fresh.text), (name, path)
