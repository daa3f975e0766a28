"""Measures grading on a live site with one slot, against the same matches played back to back in this process.

The site's time runs from the first submission to the last stored result. Trials belong to the uploads, so they are
not played. Both sides build each bot once.
"""

import argparse
import io
import json
import tempfile
import time
from contextlib import closing
from pathlib import Path

from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.referee.player import PlayerFactory
from maklum_engine.terms import Starts, Terms
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.intake import read_upload
from maklum_sandbox.sandbox import Sandbox
from tests.live_site import LiveSite, wait_until
from tests.samples import GREEDY

TARGET_RATIO = 1.2

_SETUP_SCRIPT = """
import json
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from maklum_arena.accounts.services import management, tokens
from maklum_arena.assignments.services.checks import CheckInput
from maklum_arena.assignments.services.management import create_assignment
from maklum_arena.bots.services.uploads import upload_version

course = Course.objects.create(name="Benchmark", slug="benchmark")
instructor = management.create_account("instructor", admin=True)
fields = {{"name": "Homework", "deadline": timezone.now().replace(year=2100, day=1), "pairs": {pairs}}}
assignment = create_assignment(instructor, course, fields, [CheckInput("house:{opponent}", 0.5, 1)])
students = []
for index in range({count}):
    user = management.create_account(f"student{{index}}")
    course.memberships.create(user=user, student_id=str(index))
    file = SimpleUploadedFile("bot.py", ({code!r} + f"# {{index}}").encode())
    version, _ = upload_version(user, "bot", file, course, hold=True)
    students.append((tokens.issue_token(user, "benchmark")[1], version.pk))
Job.objects.all().delete()
Trial.objects.update(status="passed")
Version.objects.update(status="ready")
terms = [(terms.pairs, terms.seed) for terms in (assignment.practice_terms, assignment.graded_terms)]
print(json.dumps([assignment.pk, terms, students]))
"""
_END_TIME_SCRIPT = """
matches = Match.objects.exclude(submission=None)
assert matches.filter(status="finished").count() == {match_count}, "a match has no result"
assert not Side.objects.filter(forfeits__gt=0).exists(), "a bot forfeited"
print(matches.latest("finished_at").finished_at.timestamp())
"""


def build_player_factory(sandbox: Sandbox, code: str, directory: Path) -> PlayerFactory:
    source = read_upload(io.BytesIO(code.encode()), "bot.py")
    if failure := sandbox.build_source(source, directory).failure:
        raise RuntimeError(f"The benchmark's bot does not build: {failure}")
    return sandbox.get_player_factory(directory, source.language)


def measure_site(directory: str, count: int, pairs: int, opponent: str) -> tuple[float, list[Terms]]:
    """Return the seconds that grading took, and the terms of the practice match and the graded match."""
    site = LiveSite(directory, "--sandbox", "bubblewrap", "--slots", "1").deactivate_house_bots()
    script = _SETUP_SCRIPT.format(count=count, pairs=pairs, opponent=opponent, code=GREEDY)
    assignment_id, terms, students = json.loads(site.run_python(script))
    with site, site.create_api_client() as api:
        wait_until(lambda: len(api.get("queue").json()["workers"]) == 2)
        start_time = time.time()
        for token, version_id in students:
            api.headers["Authorization"] = f"Bearer {token}"
            response = api.post(f"assignments/{assignment_id}/submissions", json={"version": version_id})
            submission_id = response.raise_for_status().json()["id"]
        wait_until(lambda: api.get(f"submissions/{submission_id}").json()["status"] == "graded", 3600, interval=1)
        wait_until(lambda: site.run_python("print(Job.objects.count())").strip() == "0", 3600, interval=5)
        end_time = float(site.run_python(_END_TIME_SCRIPT.format(match_count=2 * count)))
    return end_time - start_time, [Terms(pairs=size, starts=Starts.DRAWN, seed=seed) for size, seed in terms]


def measure_back_to_back(directory: str, count: int, all_terms: list[Terms], opponent: str) -> float:
    with closing(open_sandbox("bubblewrap", "benchmark")) as sandbox:
        start_time = time.monotonic()
        for index in range(count):
            factory = build_player_factory(sandbox, f"{GREEDY}# {index}", Path(directory, f"build{index}"))
            for terms in all_terms:
                play_match(factory, HOUSE_BOTS[opponent].entrant, terms)
        return time.monotonic() - start_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=300)
    parser.add_argument("--pairs", type=int, default=20)
    parser.add_argument("--opponent", choices=HOUSE_BOTS, default="greedy")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        site_seconds, all_terms = measure_site(directory, options.submissions, options.pairs, options.opponent)
        baseline_seconds = measure_back_to_back(directory, options.submissions, all_terms, options.opponent)
    print(
        f"{options.submissions} submissions, {options.pairs} pairs against house:{options.opponent}: "
        f"site {site_seconds:.1f} s, back to back {baseline_seconds:.1f} s, "
        f"{site_seconds / baseline_seconds:.2f} times (target {TARGET_RATIO})"
    )


if __name__ == "__main__":
    main()
