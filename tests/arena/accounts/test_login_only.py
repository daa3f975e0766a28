"""The site setting that requires a login for everything."""

import re

from django.db import transaction
from django.test import Client

from maklum_arena.authors.wheel import build_wheel
from maklum_arena.models import SiteSettings
from tests.arena.factories import create_client, create_user
from tests.arena.sample_site import build_sample_site
from tests.arena.test_access import CASES, send_request
from tests.samples import PASSWORD

VISITOR_PATHS = re.compile(r"/(healthz$|language/|accounts/|setup/|wheels/|join/|admin/)")


def test_visitor_reaches_only_account_pages(run_pending_jobs):
    names = build_sample_site(run_pending_jobs).names
    SiteSettings.objects.update(login_required=True)
    open_requests = []
    for case in (case for case in CASES if not VISITOR_PATHS.match(case.path)):
        is_api_request = case.path.startswith("/api/")
        for headers in ({}, {"Authorization": "Bearer invalid"}, {"Authorization": ""}):
            with transaction.atomic():
                response = send_request(Client(headers=headers), case, names)
                transaction.set_rollback(True)
            is_denied = response.status_code == 401 if is_api_request else "/login/" in response.get("Location", "")
            if not is_denied:
                open_requests.append((case.path, bool(headers)))

    # These three contain no data, and any Authorization header reaches them.
    assert set(open_requests) == {("/api/v1/", True), ("/api/v1/docs", True), ("/api/v1/openapi.json", True)}


def test_visitor_can_log_in_and_user_can_read(site):
    user = create_user()
    SiteSettings.objects.update(login_required=True)
    visitor = Client()

    for path in ("/healthz", "/accounts/login/", "/accounts/password/forgotten/", f"/wheels/{build_wheel().filename}"):
        assert visitor.get(path).status_code == 200, path
    assert visitor.post("/language/", {"language": "th"}).cookies["django_language"].value == "th"
    visitor.post("/accounts/login/", {"login": user.username, "password": PASSWORD})
    assert visitor.get("/rankings/").status_code == 200
    # The play page calls the API with its session cookie and no token.
    assert visitor.post("/api/v1/play", {"bot": "greedy", "pit": 1}, "application/json").status_code == 200
    token_client = create_client(user)
    token_client.cookies.clear()
    assert token_client.get("/api/v1/ladders").status_code == 200
