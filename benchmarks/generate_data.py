"""Fills a site with bots, versions, games and a Swiss tournament: `python -m benchmarks.generate_data DIR [BOTS]`.

Each bot has 10 versions and 500 games. The games are sampled from matches between house bots, and reused. Each
score is drawn from the Elo model, with a random strength for each bot.
"""

import random
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from maklum_engine.house.roster import ANCHOR, HOUSE_BOTS
from maklum_engine.rating.elo import compute_expected_score
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Starts, Terms
from maklum_platform.server.bootstrap import migrate_database, start_django

# Django must be set up before the models are imported.
if __name__ == "__main__":
    start_django(Path(sys.argv[1]))
    migrate_database()

from django.db import transaction
from django.utils import timezone

from maklum_arena.accounts.services.management import create_account
from maklum_arena.bots.services.trial_queue import get_trial_rulesets
from maklum_arena.ladders.services.matchmaking import invalidate_ladders
from maklum_arena.matches.services.game_cursors import assign_stream_indexes
from maklum_arena.matches.services.lifecycle import count_pair_results, store_result
from maklum_arena.models import (
    Bot,
    Job,
    Ladder,
    Match,
    MatchRecord,
    Pairing,
    RatingPoint,
    SelectionEvent,
    Side,
    Tournament,
    Trial,
    User,
    Version,
)
from maklum_arena.models.constants import SelectionAction, TrialStatus
from maklum_arena.scheduler.loop import refit_changed_ladders
from maklum_arena.tournaments.services.management import create_tournament
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments

VERSIONS_PER_BOT, GAMES_PER_BOT, PAIRS = 10, 500, 8
rng = random.Random(1)


def generate_site_data(bot_count: int) -> None:
    with transaction.atomic():
        generations = create_versions(bot_count)
        create_matches(generations, bot_count * GAMES_PER_BOT // (2 * PAIRS))
        invalidate_ladders()
    refit_changed_ladders()
    with transaction.atomic():
        play_tournament(generations[-1][: max(4, bot_count * 3 // 20)])
    assign_stream_indexes()  # A running site does this incrementally.


def create_versions(bot_count: int) -> list[list[Version]]:
    """Every bot's first version, then every bot's second, and so on. The last versions are the playing ones."""
    users = User.objects.bulk_create(User(username=f"user{number}") for number in range(bot_count // 2))
    bots = Bot.objects.bulk_create(Bot(owner=users[number // 2], name=f"bot{number}") for number in range(bot_count))
    generations = [
        Version.objects.bulk_create(
            Version(
                bot=bot,
                number=number,
                language="rust" if bot is bots[-1] else "python",
                sha256=f"{rng.getrandbits(256):064x}",
                status=Version.Status.READY,
            )
            for bot in bots
        )
        for number in range(1, VERSIONS_PER_BOT + 1)
    ]
    for bot, version in zip(bots, generations[-1], strict=True):
        bot.playing = version
    Bot.objects.bulk_update(bots, ["playing"], batch_size=500)
    versions = [version for generation in generations for version in generation]
    SelectionEvent.objects.bulk_create(
        SelectionEvent(bot=version.bot, action=SelectionAction.PLAY, version=version, at=version.created_at)
        for version in versions
    )
    Trial.objects.bulk_create(
        Trial(version=version, switches=ruleset.switches, status=TrialStatus.PASSED, requested_at=version.created_at)
        for ruleset in get_trial_rulesets()
        for version in versions
    )
    Version.objects.update(status=Version.Status.READY)
    return generations


def add_response_times(game):
    """Add response times to `game`. House bots record none, but an uploaded bot's times add to the stored size."""
    request_counts = [sum(seat in choice or "/" in choice for choice in game.choices) for seat in "SN"]
    return replace(game, times=tuple(tuple(rng.randrange(5, 60) for _ in range(count)) for count in request_counts))


def play_sample_matches(ladder: Ladder) -> dict[int, list]:
    """House bot matches with their record blobs, grouped by the first bot's points."""
    by_points = defaultdict(list)
    names = ("random", "raft", "greedy")
    for seed in range(90):
        terms = Terms(ladder.ruleset, pairs=PAIRS, starts=Starts.DRAWN, seed=seed)
        played = play_match(HOUSE_BOTS[names[seed % 3]].entrant, HOUSE_BOTS[names[seed // 3 % 3]].entrant, terms)
        played = replace(played, games=tuple(map(add_response_times, played.games)))
        by_points[round(played.score[0])].append((played, MatchRecord.from_played_match(Match(), played).blob))
    return by_points


def create_matches(generations: list[list[Version]], match_count: int) -> None:
    """All on the first ladder, the worst case for the fit. A version's first match is against the anchor."""
    ladder = Ladder.objects.first()
    samples = play_sample_matches(ladder)
    anchor = Version.objects.get(bot__name=ANCHOR)
    strengths = {version.bot_id: rng.gauss(0, 300) for version in generations[0]} | {anchor.bot_id: 0}
    pairings, now = defaultdict(lambda: [0, 0, 0]), timezone.now()
    for versions in generations:
        ranked = sorted(versions, key=lambda version: strengths[version.bot_id])
        matchups = [(version, anchor) for version in versions]
        while len(matchups) < match_count // len(generations):
            index = rng.randrange(len(ranked))
            matchups.append((ranked[index], ranked[(index + rng.randint(1, len(ranked) // 10)) % len(ranked)]))
        results = []
        for first, second in matchups:
            points = rng.binomialvariate(
                PAIRS, compute_expected_score(strengths[first.bot_id] - strengths[second.bot_id])
            )
            results.append(rng.choice(samples[min(samples, key=lambda sample_points: abs(sample_points - points))]))
        common_fields = {
            "kind": "ladder",
            "status": "finished",
            "ladder": ladder,
            "starts": "drawn",
            "scoring": "pairs",
        }
        matches = Match.objects.bulk_create(
            Match(**common_fields, pairs=PAIRS, seed=played.terms.seed, finished_at=now, duration_seconds=2)
            for played, _ in results
        )
        sides = []
        for match, (first, second), (played, _blob) in zip(matches, matchups, results, strict=True):
            for position, (own, other) in enumerate([(first, second), (second, first)]):
                lead = played.score[position] - played.score[1 - position]
                result = "win" if lead > 0 else "loss" if lead else "draw"
                side_fields = {"version": own, "bot_id": own.bot_id, "opponent_id": other.bot_id, "ending": "finished"}
                sides.append(
                    Side(**side_fields, match=match, position=position, score=played.score[position], result=result)
                )
            counts = count_pair_results(played)[:: 1 if first.pk < second.pk else -1]
            for column, pairs in enumerate(counts):
                pairings[tuple(sorted((first.pk, second.pk)))][column] += pairs
        Side.objects.bulk_create(sides)
        MatchRecord.objects.bulk_create(
            MatchRecord(match=match, blob=blob) for match, (_, blob) in zip(matches, results, strict=True)
        )
        RatingPoint.objects.bulk_create(
            RatingPoint(
                ladder=ladder,
                bot_id=version.bot_id,
                version=version,
                elo=1500 + strengths[version.bot_id],
                margin=99,
                at=now,
            )
            for version in versions * 4
        )
    Pairing.objects.bulk_create(
        Pairing(ladder=ladder, first_id=first, second_id=second, wins=wins, draws=draws, losses=losses)
        for (first, second), (wins, draws, losses) in pairings.items()
    )


def play_tournament(versions: list[Version]) -> None:
    staff = create_account("organiser", admin=True)
    tournament = create_tournament(staff, Tournament(name="Swiss", format="swiss", pairs=1), versions)
    start_tournament(staff, tournament)
    while queued_matches := list(Match.objects.filter(job__isnull=False)):
        for match in queued_matches:
            store_result(match, play_match(*[HOUSE_BOTS["random"].entrant] * 2, match.terms), 0.1)
        Job.objects.all().delete()
        advance_tournaments()


if __name__ == "__main__":
    generate_site_data(int(sys.argv[2]) if len(sys.argv) > 2 else 2000)
