"""The rating history on a bot's page. The `page` fixture fails on script errors and policy violations."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Ladder

LIGHT_ACCENT, DARK_ACCENT = [0xA5, 0x2E, 0x1C], [0xF2, 0x90, 0x7A]
CONTAINS_COLOR_SCRIPT = """(color) => {
    const canvas = document.querySelector(".chart canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.some((_, start) => start % 4 === 0 && [...color, 255].every((value, i) => data[start + i] === value));
}"""


def create_history(point_count, interval=timedelta(days=1)):
    """Return the path of a bot whose rating starts at 100 ± 90 and rises by 10 per point."""
    version = get_house_version("greedy")
    ladder = Ladder.objects.get(slug="maklum")
    ladder.ratings.all().delete()
    for index in range(point_count):
        timestamp = datetime(2026, 3, 1, tzinfo=UTC) + interval * index
        version.bot.history.create(
            ladder=ladder, version=version, at=timestamp, elo=100 + 10 * index, margin=90 - index
        )
    return version.bot.get_absolute_url() + "?ladder=maklum"


@pytest.mark.usefixtures("site")
def test_chart_follows_pointer_theme_and_viewport(live_server, page):
    page.emulate_media(color_scheme="light")
    page.goto(live_server.url + create_history(20))
    figure = page.locator("figure[data-chart]")

    expect(figure.get_by_role("img", name="Rating")).to_be_visible()
    expect(figure).to_contain_text("Rating: 290 ± 71")
    page.locator(".u-over").hover(position={"x": 1, "y": 50})
    expect(figure).to_contain_text("Rating: 100 ± 90")
    page.mouse.move(0, 0)
    expect(figure).to_contain_text("Rating: 290 ± 71")

    wait_for_color(page, LIGHT_ACCENT)
    page.emulate_media(color_scheme="dark")
    wait_for_color(page, DARK_ACCENT)
    page.locator("[data-switch-theme]").click()
    wait_for_color(page, LIGHT_ACCENT)

    page.set_viewport_size({"width": 360, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")


def wait_for_color(page, color):
    page.wait_for_function(CONTAINS_COLOR_SCRIPT, arg=color)


@pytest.mark.parametrize("point_count", [0, 1])
def test_library_is_loaded_only_with_a_chart(site, client, point_count):
    assert ("uPlot" in client.get(create_history(point_count)).text) == bool(point_count)
