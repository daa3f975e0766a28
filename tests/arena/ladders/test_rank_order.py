"""Ranks follow `elo - margin`, so uploading the same code again gains nothing."""

from maklum_arena.bots.services.management import choose_version
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.ladders.services.matchmaking import PLACEMENT_PAIRS
from maklum_arena.models import Rating
from maklum_arena.scheduler.loop import refit_changed_ladders
from tests.arena.factories import create_user, pass_trials, store_house_match, upload_bot


def play_as_barge(version, pair_count, seed):
    """Store a match in which `version` plays as `barge`, which usually beats `sampan`."""
    versions = [version, get_house_version("sampan")]
    store_house_match("barge", "sampan", ladder="maklum", versions=versions, pairs=pair_count, seed=seed)


def test_highest_rated_of_eight_copies_ranks_below_the_converged_original(site, client):
    original = upload_bot(create_user("first"), "original")
    pass_trials(original)
    play_as_barge(original, 100, seed=0)
    owner = create_user("second")
    copies = [upload_bot(owner, "copy", hold=True) for _ in range(8)]
    for seed, version in enumerate(copies, 1):
        pass_trials(version)
        choose_version(owner, version)
        play_as_barge(version, PLACEMENT_PAIRS, seed)
    refit_changed_ladders()

    choose_version(owner, Rating.objects.filter(version__in=copies).latest("elo").version)
    refit_changed_ladders()

    rows = client.get("/api/v1/ladders/maklum/standings").json()["items"]
    rows_by_name = {row["bot"]: row for row in rows}
    assert rows_by_name["copy"]["elo"] > rows_by_name["original"]["elo"]
    assert rows_by_name["copy"]["rank"] > rows_by_name["original"]["rank"]
    assert rows == sorted(rows, key=lambda row: row["margin"] - row["elo"])
    assert all(row["best_rank"] <= row["rank"] <= row["worst_rank"] for row in rows)
    assert "Ranked by rating minus margin" in client.get("/rankings/").text
