"""Times Run in the editor, from the click to the first frame of the replay, in a browser on a live site.

Arguments name the languages; the default is those with a target.
"""

import shutil
import statistics
import sys
import tempfile

from playwright.sync_api import Page, sync_playwright

from tests.browser.test_editor_first_bot import sign_up
from tests.live_site import LiveSite

TARGET_SECONDS = {"python": 1, "cpp": 2}
RUN_COUNT = 9

# A task that a frame callback queues runs after that frame is painted.
MEASURE_RUN_SCRIPT = """() => new Promise((resolve, reject) => {
    const status = document.getElementById("run-status");
    const startTime = performance.now();
    document.getElementById("start-run").click();
    new MutationObserver((_, observer) => {
        if (status.className === "waiting") return;
        observer.disconnect();
        if (status.className === "bad" || !document.querySelector("svg .seed")) reject(new Error(status.textContent));
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - startTime) / 1000)));
    }).observe(status, { attributes: true });
})"""


def measure_runs(page: Page, url: str, language: str) -> list[float]:
    """The seconds of each run of the kit against `house:greedy`. The code is edited before each."""
    sign_up(page, url, f"{language}-author")
    page.goto(f"{url}/editor/")
    page.get_by_label("Bot name").fill("kit")
    page.get_by_label("Start from").select_option(f"language:{language}")
    page.get_by_role("button", name="Open the editor").click()
    durations = []
    for index in range(RUN_COUNT):
        page.get_by_role("textbox", name="Source code").press("Enter")
        page.wait_for_timeout(300 + 37 * index)  # Varies the phase against the worker's polling.
        durations.append(page.evaluate(MEASURE_RUN_SCRIPT))
    return durations


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as directory,
        LiveSite(directory, "--sandbox", "bubblewrap").deactivate_house_bots() as site,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for language in sys.argv[1:] or TARGET_SECONDS:
            page = browser.new_page()
            durations = measure_runs(page, site.url, language)
            page.close()
            target = f" (target {TARGET_SECONDS[language]} s)" if language in TARGET_SECONDS else ""
            print(
                f"{language}: median {statistics.median(durations):.2f} s, first {durations[0]:.2f} s, "
                f"slowest {max(durations):.2f} s{target}"
            )


if __name__ == "__main__":
    main()
