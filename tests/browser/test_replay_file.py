"""A match saved as a self-contained HTML file."""

import os
import subprocess
import sys
from dataclasses import replace

from playwright.sync_api import expect

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_engine.games import Ending, Match, Notes
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.sowing import NORTH
from maklum_engine.terms import Terms
from maklum_platform.replay_file import write_replay_file
from tests.browser.boards import collect_boards, compute_engine_boards

MARKUP = '</script><img src=x onerror="alert(1)"> บอท'

WRITE_FILE_SCRIPT = """
from pathlib import Path
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from maklum_platform.replay_file import write_replay_file
match = play_match(HOUSE_BOTS["greedy"].entrant, HOUSE_BOTS["random"].entrant, Terms(pairs=2, seed=2))
write_replay_file(match, ["greedy", "random"], Path("match.html"))
"""


def play_sample_match():
    return play_match(HOUSE_BOTS["greedy"].entrant, HOUSE_BOTS["random"].entrant, Terms(pairs=2, seed=2))


def test_replay_file_is_self_contained(page, tmp_path):
    environment = {**os.environ, "MAKLUM_DATA": str(tmp_path / "data"), "LANG": "C"}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    subprocess.run([sys.executable, "-c", WRITE_FILE_SCRIPT], cwd=tmp_path, env=environment, check=True)
    path = tmp_path / "match.html"
    assert list(tmp_path.iterdir()) == [path]

    requested_urls = []
    page.on("request", lambda request: request.url.startswith("data:") or requested_urls.append(request.url))
    page.emulate_media(reduced_motion="reduce")
    page.goto(path.as_uri())
    match = play_sample_match()
    page.get_by_label("Game", exact=True).select_option("3")
    page.get_by_role("link", name="Other game of the pair").click()
    expect(page.get_by_label("Game", exact=True)).to_have_value("4")
    expect(page.locator('[data-part="south-name"]')).to_have_text("random")
    game = match.games[3]
    assert collect_boards(page, "choice") == compute_engine_boards(game.start, match.terms.rules, game.choices)
    assert requested_urls == [path.as_uri()]


def test_replay_file_escapes_logs_and_diagnosis(page, tmp_path):
    match = play_sample_match()
    forfeited = replace(
        match.games[0],
        choices=("1/1",),
        stores=(98, 0),
        ending=Ending.CRASH,
        offender=NORTH,
        diagnosis=Diagnosis(FailureReason(FailureType.CLOSED_OUTPUT), log_tail=MARKUP),
        notes=(Notes({0: f"south {MARKUP}"}, {0: MARKUP}), Notes({0: f"north {MARKUP}"})),
    )
    path = tmp_path / "match.html"
    write_replay_file(Match(match.terms, (forfeited, *match.games[1:])), ["first", MARKUP], path)
    page.goto(path.as_uri())
    expect(page.locator(".log")).to_have_text([f"south {MARKUP}", f"north {MARKUP}"])
    expect(page.locator("q")).to_have_text([MARKUP, MARKUP])
    expect(page.locator("#diagnosis")).to_contain_text(MARKUP)
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_contain_text(f"{MARKUP} crashed or exited.")
    expect(page.locator("img")).to_have_count(0)
