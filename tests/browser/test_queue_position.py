from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from maklum_arena.jobs.services import claim_job
from maklum_arena.models import Worker
from tests.arena.bots.test_browser import log_in_user
from tests.arena.factories import create_user, pass_trials, upload_bot


def test_position_counts_down_to_the_verdict_without_a_reload(site, live_server, page):
    worker = Worker.objects.create(lane="slot", languages=["python"], seen_at=timezone.now() + timedelta(hours=1))
    *_, version = [upload_bot(create_user(f"author{index}")) for index in range(3)]
    log_in_user(page, f"{live_server.url}/accounts/login/?next={version.get_absolute_url()}", version.bot.owner)

    for position in (3, 2, 1):
        expect(page.locator("#queue-position")).to_have_text(f"Position in the queue: {position}")
        expect(page.locator("#trial-result")).to_contain_text("Waiting for its trial game")
        claim_job(worker)
    expect(page.locator("#trial-result")).to_contain_text("Playing its trial game")
    expect(page.locator("#queue-position")).to_have_count(0)
    pass_trials(version)
    expect(page.locator("#trial-result")).to_contain_text("It passed its trial game")
