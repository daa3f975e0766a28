"""A large Swiss of uploaded bots on the embedded default, killed halfway: `python -m tests.soak.swiss`."""

import signal
import sys
import tempfile
import time
from pathlib import Path

from maklum_engine.tournament.archive import check_tournament_record
from tests.live_site import LiveSite, upload_and_wait, wait_until

BOT_TEMPLATE = """
import random
from maklum_engine import run

def choose_pit(position):
    if random.random() < {random_choice_rate}:
        return random.choice(position.legal_pits())
    return max(position.legal_pits(), key=lambda pit: position.play(pit).lead(position.seat))

run(choose_pit)
"""


def play_swiss(directory, entrant_count, pairs):
    """The finished tournament, after its record is verified."""
    site = LiveSite(directory, "--sandbox", "bubblewrap").deactivate_house_bots()
    with site, site.create_api_client(site.add_user("organiser", "--admin")) as api:
        bots = (BOT_TEMPLATE.format(random_choice_rate=number / entrant_count) for number in range(entrant_count))
        versions = [upload_and_wait(api, f"bot{number}", code, hold=True)["id"] for number, code in enumerate(bots)]
        payload = {"name": "Soak", "format": "swiss", "versions": versions, "pairs": pairs}
        round_count = api.post("tournaments", json=payload).raise_for_status().json()["planned_rounds"]
        api.post("tournaments/soak/start").raise_for_status()

        def get_tournament():
            return api.get("tournaments/soak").json()

        timeout = 120 + 5 * entrant_count
        wait_until(lambda: get_tournament()["rounds"] > round_count // 2, timeout, entrant_count / 200)
        site.stop(signal.SIGKILL)
        assert site.run_python("print(Tournament.objects.get().status)").strip() == "running"
        site.start()
        wait_until(lambda: get_tournament()["status"] == "finished", timeout, 0.5)

        finished = get_tournament()
        verified = check_tournament_record(api.get("tournaments/soak/record").json())
        stored_match_count = site.run_python("print(Match.objects.filter(kind='tournament').count())")
    assert len(verified.rounds) == round_count
    assert int(stored_match_count) == len(finished["matches"]) == round_count * (entrant_count // 2)
    return finished


def main(entrant_count=300, pairs=1):
    start_time = time.monotonic()
    with tempfile.TemporaryDirectory() as directory:
        finished = play_swiss(Path(directory), entrant_count, pairs)
    print(
        f"{entrant_count} entrants, {finished['rounds']} rounds, {len(finished['matches'])} matches, one SIGKILL: "
        f"uploaded, played and verified in {time.monotonic() - start_time:.0f} s"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
