"""Repeated submissions, an expired login and local times, in the browser."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import httpx
import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from playwright.sync_api import expect

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Match, Token, Tournament
from tests.arena.factories import create_user, store_house_match, upload_bot
from tests.samples import PASSWORD

pytestmark = pytest.mark.usefixtures("transactional_db", "site")


def submit_login_form(page, user):
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()


def submit_form_concurrently(page, button_name):
    """Send the form's data four times at once, as repeated clicks do, then click the button."""
    button = page.get_by_role("button", name=button_name, exact=True)
    body = button.evaluate("button => new URLSearchParams(new FormData(button.form)).toString()")
    url, cookie = page.url, "; ".join(f"{item['name']}={item['value']}" for item in page.context.cookies())
    headers = {"Cookie": cookie, "Content-Type": "application/x-www-form-urlencoded"}
    with ThreadPoolExecutor(4) as executor:
        responses = list(executor.map(lambda _: httpx.post(url, content=body, headers=headers, timeout=60), range(4)))
    with page.expect_navigation():
        button.click()
    return responses


def test_repeated_token_submission_creates_one_token_and_shows_its_secret(live_server, page):
    page.goto(f"{live_server.url}/account/tokens/")
    submit_login_form(page, create_user())
    page.get_by_label("What is it for?").fill("laptop")

    responses = submit_form_concurrently(page, "Make a token")
    page.reload()

    secret = page.locator("#secret").inner_text()
    assert Token.objects.count() == 1
    assert [secret in response.text for response in responses] == [True] * 4
    assert Client().get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 200


def test_reload_does_not_restore_revoked_token_but_new_submission_creates_one(live_server, page):
    page.goto(f"{live_server.url}/account/tokens/")
    submit_login_form(page, create_user())
    page.get_by_label("What is it for?").fill("laptop")
    page.get_by_role("button", name="Make a token").click()
    revoked_secret = page.locator("#secret").inner_text()
    Token.objects.all().delete()

    page.reload()
    assert not Token.objects.exists()

    page.get_by_label("What is it for?").fill("laptop")
    page.get_by_role("button", name="Make a token").click()
    assert page.locator("#secret").inner_text() != revoked_secret


def test_repeated_challenge_submission_creates_one_match(live_server, page, run_pending_jobs):
    author = create_user()
    upload_bot(author)
    run_pending_jobs()
    page.goto(f"{live_server.url}/versions/{get_house_version('greedy').pk}/challenge/")
    submit_login_form(page, author)

    responses = submit_form_concurrently(page, "Challenge")

    match_path = Match.objects.get(kind=Match.Kind.CHALLENGE).get_absolute_url()
    assert [response.headers["Location"] for response in responses] == [match_path] * 4
    assert page.url == live_server.url + match_path


def test_repeated_tournament_submission_creates_one_tournament(live_server, page):
    page.goto(f"{live_server.url}/tournaments/new/")
    submit_login_form(page, create_user(admin=True))
    page.get_by_label("Name", exact=True).fill("Cup")

    submit_form_concurrently(page, "Create the tournament")

    assert page.url == live_server.url + Tournament.objects.get().get_absolute_url()


def test_login_after_expired_post_returns_to_originating_page(live_server, page, run_pending_jobs):
    author = create_user()
    bot = upload_bot(author).bot
    run_pending_jobs()
    settings_url = f"{live_server.url}/bots/{bot.pk}/settings/"
    page.goto(settings_url)
    submit_login_form(page, author)
    page.wait_for_url(settings_url)
    Session.objects.all().delete()

    page.locator("form[action$='/retire/'] button").click()
    submit_login_form(page, author)

    page.wait_for_url(settings_url)
    expect(page.locator("form[action$='/retire/']")).to_be_visible()


@pytest.mark.parametrize("headers", [{}, {"Referer": "https://example.org/bots/1/"}])
def test_login_after_post_without_local_referrer_returns_to_home_page(headers):
    response = Client().post("/bots/1/retire/", headers=headers)

    assert response.url == "/accounts/login/?next=/"


@pytest.mark.parametrize(("locale", "expected_time"), [("en", r"6:10\sAM GMT\+7"), ("th", r"0?6:10 GMT\+7")])
def test_times_are_local_and_show_their_zone(live_server, browser, locale, expected_time):
    Match.objects.filter(pk=store_house_match().pk).update(created_at=datetime(2027, 1, 6, 23, 10, tzinfo=UTC))
    Match.objects.update(finished_at=datetime(2027, 1, 6, 23, 10, tzinfo=UTC))

    with closing(browser.new_context(timezone_id="Asia/Bangkok", locale=locale)) as context:
        page = context.new_page()
        page.goto(f"{live_server.url}/matches/")

        expect(page.locator("time").first).to_have_text(re.compile(expected_time))
