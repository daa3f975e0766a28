"""Ratings, standings and matchmaking on open ladders."""

import itertools
from collections import Counter

import pytest

from maklum_arena.accounts.services.management import ban_user
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match, enqueue_match, void_match
from maklum_arena.models import Bot, Job, Ladder, Match, Pairing, Rating, Side, Version, Worker
from maklum_arena.scheduler.loop import refit_changed_ladders, run_iteration
from maklum_engine.house.roster import ANCHOR
from maklum_engine.rating import matchmaker
from maklum_engine.rating.elo import ANCHOR_ELO
from maklum_engine.terms import Terms
from tests.arena.factories import create_client, create_user, pass_trials, store_house_match, upload_bot


def get_standings(client, slug="maklum"):
    refit_changed_ladders()
    return {row["bot"]: row for row in client.get(f"/api/v1/ladders/{slug}/standings").json()["items"]}


def deactivate_bots_except(*names):
    Bot.objects.exclude(name__in=names).update(playing=None)


def run_scheduler_iterations(run_pending_jobs, iteration_count):
    for _ in range(iteration_count):
        refit_changed_ladders()
        run_iteration()
        run_pending_jobs()


def test_standings_are_sorted_and_anchor_elo_is_fixed(site, client):
    store_house_match("greedy", "random", ladder="maklum", pairs=30, seed=1)
    store_house_match("greedy", ANCHOR, ladder="maklum", pairs=10, seed=1)

    rows = get_standings(client)

    assert list(rows) == [ANCHOR, "greedy", "random"]
    assert rows[ANCHOR]["elo"] == ANCHOR_ELO
    assert [row["pairs"] for row in rows.values()] == [10, 40, 30]
    assert rows["greedy"]["margin"] < rows[ANCHOR]["margin"]
    assert get_standings(client, "masters") == {}


def test_voiding_a_match_restores_the_previous_ratings(site, client):
    store_house_match("greedy", ANCHOR, ladder="maklum", pairs=4, seed=1)
    initial_standings = get_standings(client)
    later_matches = [
        store_house_match(first, ANCHOR, ladder="maklum", pairs=4, seed=2) for first in ("greedy", "random")
    ]
    assert get_standings(client) != initial_standings

    for match in later_matches * 2:
        void_match(match, "test")

    assert get_standings(client) == initial_standings


def test_ban_excludes_the_results_of_the_user_from_ratings(site, client, run_pending_jobs):
    store_house_match("greedy", ANCHOR, ladder="maklum", pairs=4, seed=1)
    initial_standings = get_standings(client)
    user = create_user()
    upload_bot(user)
    run_pending_jobs()
    assert "mine" in get_standings(client)

    ban_user(user)

    assert get_standings(client) == initial_standings


def test_result_is_attributed_to_the_version_that_played(worker_process, run_pending_jobs, client):
    author = create_user()
    old_version = upload_bot(author)
    worker_process.run_next_job()
    new_version = upload_bot(author)
    run_pending_jobs()

    assert get_standings(client)["mine"]["version"] == new_version.pk
    assert Rating.objects.get(version=old_version, ladder__slug="maklum").pairs == 2
    assert Rating.objects.get(version=old_version, ladder__slug="maklum").rank is None


def test_ladder_uses_the_traditional_start_once_and_becomes_idle(run_pending_jobs, client):
    deactivate_bots_except("greedy", "random")
    Ladder.objects.filter(slug="masters").update(is_open=False)

    run_scheduler_iterations(run_pending_jobs, 20)

    assert not Ladder.objects.get(slug="maklum").is_busy
    assert get_standings(client).keys() == {"greedy", "random"}
    assert not any(matchmaker.is_provisional(row["margin"], row["pairs"]) for row in get_standings(client).values())
    assert Counter(Match.objects.values_list("starts", flat=True))["mixed"] == 1
    assert not Match.objects.filter(rules="masters").exists()
    history = client.get(f"/api/v1/bots/{get_house_version('greedy').bot_id}/history").json()["items"]
    assert 1 < len(history) < 40
    assert history[-1]["margin"] < history[0]["margin"]


def test_bots_of_one_owner_are_never_paired(run_pending_jobs):
    deactivate_bots_except("greedy")
    author = create_user()
    upload_bot(author, "one")
    upload_bot(author, "two")
    run_pending_jobs()

    run_scheduler_iterations(run_pending_jobs, 2)

    assert Side.objects.filter(bot__owner=author, opponent__name="greedy", match__kind="ladder").exists()
    assert not Side.objects.filter(bot__owner=author, opponent__owner=author).exists()


def test_identical_bots_of_five_users_have_overlapping_intervals(worker_process, run_pending_jobs, client):
    copies = [upload_bot(create_user(f"user{number}"), f"copy{number}") for number in range(5)]
    for _ in copies:
        worker_process.run_next_job()
    # Replace the placement matches with seeded ones.
    Match.objects.filter(kind="ladder").delete()
    ladder = Ladder.objects.get(slug="maklum")
    for seed, versions in enumerate(itertools.combinations([*copies, get_house_version("greedy")], 2)):
        enqueue_match(create_match(Match.Kind.LADDER, *versions, Terms(seed=seed), ladder=ladder))
    run_pending_jobs()

    rows = [row for name, row in get_standings(client).items() if name.startswith("copy")]

    assert max(row["elo"] - row["margin"] for row in rows) < min(row["elo"] + row["margin"] for row in rows)
    assert {(row["best_rank"], row["worst_rank"]) for row in rows} == {(1, 6)}


def test_ladder_created_in_admin_plays_with_its_own_rules(run_pending_jobs):
    deactivate_bots_except("greedy", "random")
    form = {"name": "Quick", "slug": "quick", "rules": "sungka,race=0", "clock": "0.5+0", "is_open": "on"}
    staff_client = create_client(create_user("admin", admin=True))

    invalid_response = staff_client.post("/admin/arena/ladder/add/", form | {"rules": "chess"})
    staff_client.post("/admin/arena/ladder/add/", form)
    run_scheduler_iterations(run_pending_jobs, 1)

    assert list(invalid_response.context["adminform"].form.errors) == ["rules"]
    assert Match.objects.filter(ladder__slug="quick", rules="sungka,race=0", clock="0.5+0").exists()
    assert set(get_standings(staff_client, "quick")) == {"greedy", "random"}


def test_ladder_enqueues_nothing_without_a_worker(site):
    run_iteration()

    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("query", "expected_names"), [({"search": "GRE"}, ["greedy"]), ({"language": "c"}, []), ({"search": "%"}, [])]
)
def test_rankings_are_filtered_by_search_and_language(site, client, query, expected_names):
    store_house_match(ladder="maklum")
    refit_changed_ladders()

    ratings = client.get("/rankings/", query).context["page"].items

    assert [rating.version.bot.name for rating in ratings] == expected_names


def test_head_to_head_is_relative_to_the_requested_version(site, client):
    store_house_match("greedy", "random", ladder="maklum", pairs=9, seed=1)
    pairing = Pairing.objects.get()

    def get_head_to_head(name):
        (row,) = client.get(f"/api/v1/versions/{get_house_version(name).pk}/opponents").json()["items"]
        return row["name"], row["wins"], row["losses"]

    assert pairing.losses > pairing.wins
    assert get_head_to_head("greedy") == ("random", pairing.losses, pairing.wins)
    assert get_head_to_head("random") == ("greedy", pairing.wins, pairing.losses)


def test_match_is_enqueued_only_if_one_worker_supports_both_languages(site):
    deactivate_bots_except()
    for language in ("rust", "java"):
        version = upload_bot(create_user(language))
        Version.objects.filter(pk=version.pk).update(language=language, status="ready")
        pass_trials(version)
    Match.objects.all().delete()  # The placement matches.
    Worker.objects.bulk_create(Worker(lane="slot", languages=[language]) for language in ("rust", "java"))

    run_iteration()
    assert not Match.objects.exists()
    Worker.objects.update(languages=["rust", "java"])
    run_iteration()
    assert Match.objects.exists()
