"""Times the pages of bots, matches and ladders beside a course of 20 students and one of 1,000.

Each student has a bot, 5 ladder matches, and 15 graded and 15 practice matches against the anchor, all newer than
the site's public matches. Requests use Django's test client, so the times exclude the web server.
`--postgres` uses PostgreSQL.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from maklum_platform.server.bootstrap import migrate_database, start_django
from tests import services

# Django must be set up before the models are imported.
if __name__ == "__main__":
    exit_stack = ExitStack()
    if "--postgres" in sys.argv:
        os.environ["DATABASE_URL"] = exit_stack.enter_context(services.run_postgres())
    start_django(Path(exit_stack.enter_context(tempfile.TemporaryDirectory())))
    migrate_database()

from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from benchmarks.scale import RUN_COUNT, TARGET_MS
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.ladders.services.course_ladders import create_course_ladder
from maklum_arena.ladders.services.matchmaking import invalidate_ladders
from maklum_arena.models import (
    Assignment,
    Bot,
    Ladder,
    Match,
    MatchRecord,
    Membership,
    Pairing,
    Side,
    Submission,
    Trial,
    User,
    Version,
)
from maklum_arena.scheduler.loop import refit_changed_ladders
from maklum_engine.house.roster import ANCHOR
from tests.arena.course_factories import create_course, get_instructor
from tests.arena.factories import create_client, create_user, store_house_match

PUBLIC_PATHS = """
/ /matches/ /rankings/ /queue/ /bots/{anchor_bot}/ /versions/{anchor}/ /api/v1/bots /api/v1/matches
/api/v1/matches?version={anchor} /api/v1/games
""".split()  # noqa: SIM905
COURSE_PATHS = """
/matches/ /courses/ai-101/bots/ /courses/ai-101/bots/?search=name+1 /courses/ai-101/rankings/ /bots/{bot}/
/versions/{version}/ /bots/{anchor_bot}/ /upload/ /versions/{version}/challenge/ /api/v1/courses/ai-101/bots
/api/v1/matches?course=ai-101
""".split()  # noqa: SIM905
rng = random.Random(1)


def add_students(ladder: Ladder, count: int) -> None:
    course, now, anchor = ladder.course, timezone.now(), get_house_version(ANCHOR)
    numbers = range(course.memberships.count(), count + 1)
    users = User.objects.bulk_create(User(username=f"user{number}") for number in numbers)
    memberships = Membership.objects.bulk_create(
        Membership(course=course, user=user, name=f"Name {user.pk}", student_id=str(user.pk)) for user in users
    )
    bots = Bot.objects.bulk_create(
        Bot(owner=member.user, course=course, name="bot", owner_alias=member.nickname) for member in memberships
    )
    versions = Version.objects.bulk_create(
        Version(bot=bot, number=1, language="python", status="ready") for bot in bots
    )
    for bot, version in zip(bots, versions, strict=True):
        bot.playing = version
    Bot.objects.bulk_update(bots, ["playing"])
    Trial.objects.bulk_create(
        Trial(version=version, switches=ladder.ruleset.switches, status="passed", requested_at=now)
        for version in versions
    )
    assignment = Assignment.objects.get_or_create(course=course, name="Homework", defaults={"deadline": now})[0]
    rows = []
    for version, membership in zip(versions, memberships, strict=True):
        submission = Submission.objects.create(assignment=assignment, version=version, submitted_at=now)
        submission.members.add(membership)
        for opponent in {anchor, *rng.sample(versions, 4)} - {version}:
            rows.append((version, opponent, {"kind": "ladder", "audience": "course", "ladder": ladder}))
        for kind, audience in [("graded", "staff"), ("practice", "submitters")] * 15:
            rows.append((version, anchor, {"kind": kind, "audience": audience, "submission": submission}))
    rng.shuffle(rows)
    add_matches(ladder, rows)


def add_matches(ladder: Ladder, rows: list[tuple[Version, Version, dict]]) -> None:
    common_fields = {"course": ladder.course, "status": "finished", "pairs": 1, "seed": 1, "duration_seconds": 1}
    matches = Match.objects.bulk_create(Match(**common_fields, **fields) for _first, _second, fields in rows)
    blob = MatchRecord.objects.earliest("pk").blob
    MatchRecord.objects.bulk_create(MatchRecord(match=match, blob=blob) for match in matches)
    Side.objects.bulk_create(
        Side(
            match=match,
            position=position,
            version=own,
            bot_id=own.bot_id,
            opponent_id=other.bot_id,
            course=ladder.course,
            score=0.5,
        )
        for match, (first, second, _fields) in zip(matches, rows, strict=True)
        for position, (own, other) in enumerate([(first, second), (second, first)])
    )
    pairings = {tuple(sorted((first.pk, second.pk))) for first, second, fields in rows if "ladder" in fields}
    Pairing.objects.bulk_create(
        Pairing(ladder=ladder, first_id=first, second_id=second, wins=4, losses=4) for first, second in pairings
    )


def measure_p95_ms(client: Client, path: str) -> float:
    times = []
    for _ in range(RUN_COUNT + 2):
        start_time = time.perf_counter()
        response = client.get(path, headers={"Host": "localhost"})
        response.getvalue()
        times.append(time.perf_counter() - start_time)
        assert response.status_code == 200, (path, response.status_code)
    return 1000 * statistics.quantiles(times[2:], n=20, method="inclusive")[-1]


def main() -> None:
    for seed in range(40):
        store_house_match(ANCHOR, "greedy", ladder="maklum", seed=seed)
    course, anchor = create_course(), get_house_version(ANCHOR)
    ladder, outsider = create_course_ladder(course), create_user("outsider")
    measurements = []
    for student_count in 20, 1000:
        with transaction.atomic():
            add_students(ladder, student_count)
            invalidate_ladders()
        refit_changed_ladders()
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")
        bot = course.bots.earliest("pk")
        names = {"bot": bot.pk, "version": bot.playing_id, "anchor": anchor.pk, "anchor_bot": anchor.bot_id}
        roles = [
            ("visitor", Client(), PUBLIC_PATHS),
            ("outsider", create_client(outsider), PUBLIC_PATHS),
            ("student", create_client(bot.owner), COURSE_PATHS),
            ("instructor", create_client(get_instructor(course)), COURSE_PATHS),
        ]
        measurements.append(
            {
                f"{role} {path}": measure_p95_ms(client, path.format(**names))
                for role, client, paths in roles
                for path in paths
            }
        )
    small_times, large_times = measurements
    print(f"{'p95 of ' + str(RUN_COUNT) + ' requests, ms':58}  small  large  ratio")
    for label, large_time in large_times.items():
        small_time = small_times[label]
        suffix = "  MISSED" if large_time > min(TARGET_MS, 2 * small_time) else ""
        print(f"{label:58}{small_time:7.1f}{large_time:7.1f}{large_time / small_time:7.1f}{suffix}")


if __name__ == "__main__":
    with exit_stack:
        main()
        connection.close()
