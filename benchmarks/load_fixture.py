"""Generates ladder load on a live site, with bots that respond immediately."""

from tests.live_site import LiveSite, upload_and_wait, wait_until

INSTANT_BOT = """
import random
from maklum_engine import run
run(lambda position: random.choice(position.legal_pits()))
"""

_CREATE_TOKENS_SCRIPT = """
from maklum_arena.accounts.services import management, tokens
for number in range({count}):
    print(tokens.issue_token(management.create_account(f"{name}{{number}}"), "benchmark")[1])
"""


def upload_bots(site: LiveSite, count: int, code: str = INSTANT_BOT, name: str = "author") -> None:
    """Upload `count` bots, one per owner. Return once all are rated and only ordinary ladder matches are queued."""
    for token in site.run_python(_CREATE_TOKENS_SCRIPT.format(count=count, name=name)).split():
        assert upload_and_wait(site.create_api_client(token), "bot", code)["status"] == "ready"
    api = site.create_api_client()
    wait_until(lambda: not any(summary["waiting"] for summary in api.get("queue").json()["lines"][:-1]))


def count_finished_matches(site: LiveSite) -> int:
    """The id of the newest finished match, which approximates the count."""
    matches = site.create_api_client().get("matches").json()["items"]
    return next((match["id"] for match in matches if match["status"] == "finished"), 0)
