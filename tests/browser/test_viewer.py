"""The replay viewer and the looping boards, compared with the engine's states."""

import pytest
from playwright.sync_api import expect

from maklum_arena.models import Job
from maklum_engine import notation
from maklum_engine.rules import RULESETS
from maklum_engine.sowing import CUPS, DROP, LIFT, create_initial_state
from tests.arena.factories import store_house_match
from tests.browser.boards import collect_boards, compute_engine_boards, read_displayed_board
from tests.live_site import wait_until

MAKLUM = RULESETS["maklum"]


@pytest.fixture
def open_game(page, live_server, site):
    """A function that opens the first game with a drawn start, and returns that game."""
    page.emulate_media(reduced_motion="reduce")

    def open_game(rules=MAKLUM, fragment=""):
        match = store_house_match("greedy", "greedy", rules=rules, pairs=2, seed=4)
        page.goto(f"{live_server.url}/matches/{match.pk}/games/3/{fragment}")
        return match.record.load_games()[2]

    return open_game


def iterate_event_boards(game, rules):
    state, events = create_initial_state(game.start, rules.switches), []
    seed_counts = [*state[:CUPS], 0, 0]
    for choice in game.choices:
        notation.play_choice(state, rules.switches, choice, events)
    yield seed_counts.copy()
    for kind, seat, cup, seeds in events:
        removed_count = -seeds if kind == DROP else seeds
        seed_counts[cup] -= removed_count
        seed_counts[CUPS + seat if kind in (LIFT, DROP) else seat * 8 + 7] += removed_count
        yield seed_counts.copy()


@pytest.mark.parametrize("name", RULESETS)
def test_displayed_boards_match_engine_states(page, open_game, name):
    rules = RULESETS[name]
    game = open_game(rules)
    assert collect_boards(page, "choice") == compute_engine_boards(game.start, rules, game.choices)

    page.keyboard.press("Home")
    displayed_boards = collect_boards(page, "seed")
    changes = [
        board
        for board, previous_board in zip(displayed_boards, [None, *displayed_boards], strict=False)
        if board != previous_board
    ]
    expected = iter(iterate_event_boards(game, rules))
    # In the race one frame moves both hands, so the displayed boards are a subsequence of the engine's.
    assert all(board in expected for board in changes)
    assert next(expected, None) is None
    hands = [board[CUPS:] for board in changes]
    assert hands[2] == [hands[1][0] - 1, hands[1][1] - 1 if rules.race else 0]


def test_lap_step_stops_with_empty_hands(page, open_game):
    game = open_game(RULESETS["masters"]._replace(race=False))
    laps = collect_boards(page, "lap")
    assert len(laps) > len(game.choices) + 1
    assert {sum(board[CUPS:]) for board in laps} == {0}


def test_flipped_vertical_board_matches_engine_states(page, open_game):
    game = open_game()
    south_store = page.locator('[data-bowl="7"]')
    left = south_store.bounding_box()["x"]
    page.keyboard.press("f")
    assert south_store.bounding_box()["x"] > left
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator(".board.vertical")).to_be_visible()
    assert collect_boards(page, "choice") == compute_engine_boards(game.start, MAKLUM, game.choices)


def test_links_keys_list_and_scrubber_seek_to_choice(page, open_game):
    game = open_game(fragment="#choice=6")
    boards = compute_engine_boards(game.start, MAKLUM, game.choices)
    assert read_displayed_board(page) == boards[5]
    for key, choice_index in (("ArrowRight", 6), ("ArrowLeft", 5), ("End", -1), ("Home", 0)):
        page.keyboard.press(key)
        assert read_displayed_board(page) == boards[choice_index]

    page.click('[data-choice="3"]')
    assert read_displayed_board(page) == boards[3]
    assert page.url.endswith("#choice=4")
    assert page.get_attribute("#copy-link", "data-copy") == page.url
    expect(page.locator('[data-part="announcer"]')).to_contain_text(", ".join(map(str, boards[3][:7])))
    expect(page.locator(".command code").first).to_contain_text('maklum ask BOT --rules maklum "choose ')

    scrubber = page.locator('[data-part="scrubber"]')
    scrubber.fill(scrubber.get_attribute("max"))
    assert read_displayed_board(page) == boards[-1]
    expect(page.locator(".caption")).to_contain_text(f"{max(game.stores)} to {min(game.stores)}")

    page.click('[data-choice="3"]')
    page.get_by_role("link", name="Play from here").click()
    expect(page.locator('.play[data-state="waiting"]')).to_be_visible()
    assert read_displayed_board(page) == boards[3]


def test_playback_pauses_and_runs_to_last_frame(page, open_game):
    page.clock.install()
    game = open_game()
    scrubber = page.locator('[data-part="scrubber"]')
    page.keyboard.press("Space")
    page.clock.run_for(3000)
    page.get_by_role("button", name="Pause").click()
    paused_at = scrubber.input_value()
    page.clock.run_for(3000)
    assert scrubber.input_value() == paused_at != "0"

    page.get_by_label("Speed").select_option("12")
    page.get_by_role("button", name="Play", exact=True).click()
    page.clock.run_for(40_000)
    assert read_displayed_board(page) == compute_engine_boards(game.start, MAKLUM, game.choices)[-1]


def test_analysis_loads_without_reload_and_marks_best_pit(page, open_game, run_pending_jobs):
    open_game()
    page.get_by_role("button", name="Analyse").click()
    wait_until(Job.objects.exists)
    run_pending_jobs()
    page.locator(".choices .loss").last.click()
    expect(page.locator('[data-part="evaluation"]')).to_be_visible()
    expect(page.locator(".ring.best")).to_have_count(1)
    expect(page.locator(".mistake")).to_contain_text("better by")
    page.keyboard.press("Home")
    expect(page.locator(".evaluation")).to_contain_text("Estimate at depth")
    expect(page.locator(".evaluation")).to_contain_text("Both choose in secret")


def test_embed_code_works_in_another_page(page, open_game, tmp_path):
    open_game()
    host_page = tmp_path / "blog.html"
    host_page.write_text(page.get_by_role("button", name="embed").get_attribute("data-copy"), encoding="utf-8")
    page.goto(host_page.as_uri())
    frame = page.frame_locator("iframe")
    expect(frame.locator(".seed")).to_have_count(98)
    frame.get_by_role("button", name="Next seed").click()
    expect(frame.locator(".caption")).to_contain_text("South lifts")


def test_loops_autoplay_unless_motion_is_reduced(page, live_server, site):
    page.clock.install()
    page.goto(f"{live_server.url}/rules/")
    caption = page.locator("#sowing .caption")
    for expected_text in ("is dead", "South chooses pit 5"):
        wait_until(
            lambda expected_text=expected_text: page.clock.run_for(400) or expected_text in caption.inner_text(),
            interval=0,
        )

    store_house_match()
    page.emulate_media(reduced_motion="reduce")
    page.goto(live_server.url)
    previous_board = read_displayed_board(page)
    page.clock.run_for(2500)
    assert read_displayed_board(page) == previous_board
    page.get_by_role("button", name="Play", exact=True).click()
    wait_until(lambda: page.clock.run_for(400) or read_displayed_board(page) != previous_board, interval=0)
