"""A page that signed-in users share equals the one that its view would render for each of them."""

import re

from maklum_arena.accounts.services.management import ban_user, rename_account
from maklum_arena.common import shared_pages
from maklum_arena.models import Bot, Ladder, Match, Suspension
from tests.arena.factories import create_client, create_user
from tests.arena.sample_site import build_sample_site
from tests.arena.test_access import fill_placeholders

PATHS = (
    *("/", "/rules/", "/rankings/", "/rankings/masters/?search=mine"),
    *(f"/matches/{{{name}}}/games/1/" for name in ("match", "private", "hidden_match")),
    *(f"/tournaments/{{{name}}}/" for name in ("finished", "hidden", "upcoming")),
)
CSRF_TOKEN_PATTERN = re.compile(r'(?<=name="csrfmiddlewaretoken" value=")\w{64}')


def build_cookie_header(client):
    return {"Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())}


def test_each_role_gets_its_own_page_after_each_write(asgi_server, visitor, run_pending_jobs):
    sample_site = build_sample_site(run_pending_jobs)
    users, names = sample_site.users, sample_site.names
    clients = {role: create_client(user) for role, user in users.items() if user}
    clients["thai"] = create_client(create_user("thai"))
    clients["thai"].cookies.load({"django_language": "th", "theme": "dark"})
    playing_version = Bot.objects.get(pk=names["bot"]).playing
    writes = (
        lambda: None,
        lambda: (
            rename_account(users["owner"], "renamed"),
            Suspension.objects.create(version=playing_version, ladder=Ladder.objects.last()),
            Match.objects.filter(pk=names["match"]).update(audience=Match.Audience.STAFF),
        ),
        lambda: ban_user(users["owner"], users["staff"]),
    )

    for write_index, write in enumerate(writes):
        write()
        for path in (fill_placeholders(path, names) for path in PATHS):
            for role, client in clients.items():
                shared = visitor.get(path, headers=build_cookie_header(client))
                direct = client.get(path, headers={"Host": f"127.0.0.1:{asgi_server.port}"})
                label = write_index, path, role
                assert shared.status_code == direct.status_code, label
                assert CSRF_TOKEN_PATTERN.sub("", shared.text) == CSRF_TOKEN_PATTERN.sub("", direct.text), label


def test_users_share_one_render_and_get_their_own_tokens(visitor, monkeypatch):
    render_page, rendered_paths = shared_pages._render_page, []

    def record_render(request, call_view):
        rendered_paths.append(request.path)
        return render_page(request, call_view)

    monkeypatch.setattr(shared_pages, "_render_page", record_render)
    for name in ("first", "second"):
        visitor.cookies = {"sessionid": create_client(create_user(name)).cookies["sessionid"].value}
        page = visitor.get("/rankings/").text
        assert f"/people/{name}/" in page
        form = {"csrfmiddlewaretoken": CSRF_TOKEN_PATTERN.search(page)[0]}
        assert visitor.post("/language/", data=form).status_code == 302

    assert rendered_paths == ["/rankings/"]
