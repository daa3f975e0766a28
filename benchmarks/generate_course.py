"""Fills a site with one course, and prints its GET requests as JSON: `python -m benchmarks.generate_course DIR COUNT`.

The course is the access tests' sample, so every page that those tests cover is listed. It gains COUNT students in
teams of two. Each team has a bot on the course's ladder and in its tournaments, and submits twice to each of five
assignments; every tenth team submits a copy. The games are sampled from matches between house bots, and reused.
"""

import json
import random
import sys
import time
from contextlib import closing
from datetime import timedelta
from itertools import batched
from pathlib import Path

from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_platform.server.bootstrap import migrate_database, start_django

# Django must be set up before the models are imported.
if __name__ == "__main__":
    start_django(Path(sys.argv[1]))
    migrate_database()

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.test import Client
from django.utils import timezone

from maklum_arena.accounts.services.tokens import issue_token
from maklum_arena.ladders.services.course_ladders import get_course_ladder
from maklum_arena.ladders.services.ratings import refit_ladder
from maklum_arena.matches.services.game_cursors import assign_stream_indexes
from maklum_arena.models import (
    Assignment,
    Bot,
    Entry,
    Job,
    Match,
    MatchRecord,
    Membership,
    Pairing,
    Result,
    SelectionEvent,
    Side,
    Submission,
    Team,
    Tournament,
    Trial,
    User,
    Version,
    Worker,
)
from maklum_arena.similarity.services import refresh_reports
from maklum_arena.worker.process import WorkerProcess
from maklum_sandbox.intake import read_upload
from tests.arena.assignments.factories import create_assignment
from tests.arena.course_cases import COURSE_CASES, MODULES
from tests.arena.sample_course import build_sample_course
from tests.arena.test_access import fill_placeholders
from tests.sandbox.similarity.solutions import generate_code

ASSIGNMENT_COUNT, SUBMISSIONS_PER_TEAM, SOURCE_LINE_COUNT = 5, 2, 100
ROLES = {"student": "author", "instructor": "instructor"}
rng = random.Random(1)


def create_sample_course():
    sample = build_sample_course()
    with closing(WorkerProcess(Worker.Lane.SLOT, "bubblewrap")) as worker_process:

        def run_pending_jobs():
            while worker_process.run_next_job():
                pass

        for module in MODULES:
            if hasattr(module, "add_samples"):
                module.add_samples(sample, run_pending_jobs)
    Job.objects.all().delete()
    return sample


def create_teams(course, student_count: int) -> dict[Bot, tuple[Membership, ...]]:
    users = User.objects.bulk_create(User(username=f"user{index}") for index in range(student_count))
    teams = Team.objects.bulk_create(Team(course=course, name=f"Team {index}") for index in range(student_count // 2))
    members = Membership.objects.bulk_create(
        Membership(
            course=course,
            user=user,
            team=teams[index // 2],
            student_id=f"067{index:05}",
            name=f"Student {index}",
            email=f"s{index}@example.org",
            section=str(index // 50 + 1),
        )
        for index, user in enumerate(users)
    )
    bots = Bot.objects.bulk_create(
        Bot(course=course, team=team, owner=users[2 * index], owner_alias=team.name, name="homework")
        for index, team in enumerate(teams)
    )
    return dict(zip(bots, batched(members, 2, strict=True), strict=True))


def create_versions(bots: list[Bot], number: int, switches: int) -> list[Version]:
    versions = []
    for index, bot in enumerate(bots):
        text = generate_code(f"{number} {index - (index % 10 == 1)}", SOURCE_LINE_COUNT)
        file = ContentFile(text.encode())
        source = read_upload(file, "bot.py")
        fields = {"sha256": source.sha256, "manifest": source.manifest.to_json(), "size": len(text)}
        upload = default_storage.save(f"benchmark/{bot.pk}-{number}", file)
        versions.append(Version(bot=bot, number=number, language="python", status="ready", upload=upload, **fields))
        bot.playing = versions[-1]
    Version.objects.bulk_create(versions)
    SelectionEvent.objects.bulk_create(
        SelectionEvent(bot=version.bot, action="play", version=version, at=version.created_at) for version in versions
    )
    Trial.objects.bulk_create(
        Trial(version=version, switches=switches, status="passed", requested_at=version.created_at)
        for version in versions
    )
    return versions


def create_matches(matchups, terms, **fields) -> list[Match]:
    """Each of `matchups` is two versions and a submission or None."""
    samples = [play_match(HOUSE_BOTS[name].entrant, HOUSE_BOTS["raft"].entrant, terms) for name in ("random", "greedy")]
    blobs = [MatchRecord.from_played_match(Match(), played).blob for played in samples]
    fields |= {"pairs": terms.pairs, "starts": terms.starts, "scoring": terms.scoring, "seed": terms.seed}
    matches = Match.objects.bulk_create(
        Match(status="finished", finished_at=timezone.now(), submission=submission, **fields)
        for *_versions, submission in matchups
    )
    Side.objects.bulk_create(
        Side(
            match=match,
            position=position,
            version=versions[position],
            bot_id=versions[position].bot_id,
            opponent_id=versions[1 - position].bot_id,
            score=terms.pairs / 2,
            result="draw",
            ending="finished",
        )
        for match, (*versions, _submission) in zip(matches, matchups, strict=True)
        for position in (0, 1)
    )
    MatchRecord.objects.bulk_create(MatchRecord(match=match, blob=rng.choice(blobs)) for match in matches)
    return matches


def submit_versions(assignment: Assignment, versions: list[Version], teams) -> None:
    submitted_at = min(timezone.now(), assignment.deadline)
    submissions = Submission.objects.bulk_create(
        Submission(
            assignment=assignment, version=item, submitter=teams[item.bot][0], submitted_at=submitted_at, state="passed"
        )
        for item in versions
    )
    Submission.members.through.objects.bulk_create(
        Submission.members.through(submission=submission, membership=member)
        for submission in submissions
        for member in teams[submission.version.bot]
    )
    for opponent in {check.opponent for check in assignment.checks.all()}:
        matchups = [(submission.version, opponent, submission) for submission in submissions]
        graded, practice = (
            create_matches(matchups, terms, kind=kind, audience=audience, course=assignment.course)
            for terms, kind, audience in [
                (assignment.graded_terms, "graded", "staff"),
                (assignment.practice_terms, "practice", "submitters"),
            ]
        )
        Result.objects.bulk_create(
            Result(
                submission=match.submission, opponent=opponent, match=match, practice_match=other, score=rng.random()
            )
            for match, other in zip(graded, practice, strict=True)
        )


def add_students(course, student_count: int) -> None:
    teams = create_teams(course, student_count)
    assignments, ladder = list(course.assignments.all()), get_course_ladder(course)
    for index in range(len(assignments), ASSIGNMENT_COUNT):
        deadline = timezone.now() - timedelta(weeks=index)
        assignments.append(create_assignment(course, f"Homework {index}", deadline=deadline))
    for number, assignment in enumerate(assignments * SUBMISSIONS_PER_TEAM, 1):
        versions = create_versions(list(teams), number, assignment.ruleset.switches)
        submit_versions(assignment, versions, teams)
    Bot.objects.bulk_update([Bot(pk=item.bot_id, playing=item) for item in versions], ["playing"], batch_size=500)

    matchups = [
        (first, second, None) for step in (1, 3, 7) for first, second in zip(versions, versions[step:], strict=False)
    ]
    create_matches(matchups, assignment.practice_terms, kind="ladder", audience="course", course=course, ladder=ladder)
    Pairing.objects.bulk_create(
        Pairing(ladder=ladder, first=first, second=second, wins=rng.randrange(9), losses=rng.randrange(9), draws=1)
        for first, second, _submission in matchups
    )
    refit_ladder(get_course_ladder(course))
    for tournament in Tournament.objects.filter(course=course).exclude(entries__number__isnull=False):
        Entry.objects.bulk_create(Entry(tournament=tournament, version=version) for version in versions)


def main(student_count: int) -> None:
    sample = create_sample_course()
    with transaction.atomic():
        add_students(sample.course, student_count)
    assign_stream_indexes()
    start_time = time.process_time()
    refresh_reports()
    similarity_seconds = time.process_time() - start_time
    roles = {}
    for label, role in ROLES.items():
        client = Client()
        client.force_login(sample.users[role])
        cases = (case for case in COURSE_CASES if case.method == "GET" and case.get_expected_status(role) == 200)
        roles[label] = {
            "session": client.cookies["sessionid"].value,
            "token": issue_token(sample.users[role], "benchmark")[1],
            "urls": {case.path: fill_placeholders(case.path, sample.names) for case in cases},
        }
    print(json.dumps({"roles": roles, "similarity_seconds": similarity_seconds}))


if __name__ == "__main__":
    main(int(sys.argv[2]))
