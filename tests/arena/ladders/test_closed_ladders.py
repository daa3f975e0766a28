"""A closed ladder is final, and defaults use an open one."""

import pytest
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from maklum_arena.accounts.services.management import ban_user, lift_ban
from maklum_arena.jobs.services import claim_job, finish_job
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.ladders.services.closing import close_ladder
from maklum_arena.ladders.services.ratings import refit_ladder
from maklum_arena.matches.services.lifecycle import create_match, enqueue_match, void_match
from maklum_arena.models import AuditEvent, Job, Ladder, Match, Rating
from maklum_arena.scheduler.loop import refit_changed_ladders, run_iteration
from maklum_engine.rules import RULESETS
from maklum_engine.terms import Terms
from tests.arena.factories import create_client, create_user, pass_trials, store_house_match, upload_bot


def get_standings(client, slug="maklum"):
    refit_changed_ladders()
    return client.get(f"/api/v1/ladders/{slug}/standings").json()["items"]


def get_ladder(slug="maklum"):
    return Ladder.objects.get(slug=slug)


def save_in_admin(staff_client, *, is_open):
    ladder = get_ladder()
    form = {"name": ladder.name} | ({"is_open": "on"} if is_open else {})
    assert staff_client.post(f"/admin/arena/ladder/{ladder.pk}/change/", form).status_code == 302


def enqueue_house_match(slug="maklum"):
    versions = map(get_house_version, ("greedy", "random"))
    return enqueue_match(create_match(Match.Kind.LADDER, *versions, Terms(pairs=1), ladder=get_ladder(slug)))


def run_refit_migration():
    """Run the data migration with the models of its own state, on the current schema."""
    loader, key = MigrationLoader(None), ("arena", "0015_refit_open_ladders")
    state = loader.project_state(key)
    # A later migration renamed the column of `Ladder.changes`.
    state.alter_field("arena", "ladder", "changes", models.BigIntegerField(db_column="revision"), preserve_default=True)
    loader.get_migration(*key).operations[0].code(state.apps, connection.schema_editor())


@pytest.fixture
def staff_client(site):
    return create_client(create_user("admin", admin=True))


@pytest.fixture
def version(site):
    """A user's version with results on the first ladder, between `sampan` and `random`."""
    version = upload_bot(create_user())
    pass_trials(version)
    for opponent in "random", "sampan":
        store_house_match(
            "greedy", opponent, ladder="maklum", versions=[version, get_house_version(opponent)], pairs=30, seed=1
        )
    return version


def test_closing_cancels_the_queued_and_running_matches_of_that_ladder(worker_process, staff_client):
    finished = store_house_match(ladder="maklum")
    running, queued, other = enqueue_house_match(), enqueue_house_match(), enqueue_house_match("masters")
    job = claim_job(worker_process.worker)
    assert job.match_id == running.pk

    save_in_admin(staff_client, is_open=False)

    statuses = dict(Match.objects.values_list("pk", "status"))
    assert statuses == {finished.pk: "finished", running.pk: "void", queued.pk: "void", other.pk: "queued"}
    assert not finish_job(job)
    run_iteration()
    assert set(Job.objects.values_list("match__ladder__slug", flat=True)) == {"masters"}


def test_closing_counts_results_that_were_not_fitted_yet(staff_client):
    store_house_match(ladder="maklum", pairs=4)

    save_in_admin(staff_client, is_open=False)

    assert [row["pairs"] for row in get_standings(staff_client)] == [4, 4]


def test_closing_and_reopening_are_audited(staff_client):
    save_in_admin(staff_client, is_open=False)
    save_in_admin(staff_client, is_open=True)

    events = AuditEvent.objects.filter(target=f"ladder:{get_ladder().pk}", actor__username="admin").order_by("pk")
    assert [event.changes for event in events] == [
        {"is_open": {"old": True, "new": False}},
        {"is_open": {"old": False, "new": True}},
    ]


def test_standings_of_a_closed_ladder_are_immutable(version, staff_client):
    save_in_admin(staff_client, is_open=False)
    final_standings = get_standings(staff_client)
    assert [row["bot"] for row in final_standings] == ["sampan", "mine", "random"]
    owner = version.bot.owner

    for change in (
        lambda: store_house_match("random", "sampan", ladder="maklum", pairs=20),
        lambda: void_match(Match.objects.filter(ladder=get_ladder(), status="finished").earliest("pk"), "test"),
        lambda: pass_trials(upload_bot(owner)),
        lambda: create_client(owner).post(f"/api/v1/bots/{version.bot_id}/retire").json()["id"],
        lambda: save_in_admin(staff_client, is_open=False),
    ):
        change()
        assert get_standings(staff_client) == final_standings


def test_fit_that_started_before_closing_is_not_stored(version, client):
    refit_changed_ladders()
    stale_ladder = get_ladder()
    close_ladder(get_ladder())
    final_standings = get_standings(client)
    store_house_match("random", "sampan", ladder="maklum", pairs=20)

    refit_ladder(stale_ladder)

    assert get_standings(client) == final_standings


def test_reopening_ranks_the_current_versions_from_all_results(version, staff_client):
    save_in_admin(staff_client, is_open=False)
    newer_version = upload_bot(version.bot.owner)
    pass_trials(newer_version)
    store_house_match("greedy", "random", ladder="maklum", pairs=2)

    save_in_admin(staff_client, is_open=True)

    assert get_ladder().is_busy
    assert {row["bot"] for row in get_standings(staff_client)} == {"sampan", "greedy", "random"}


def test_ban_hides_a_user_on_a_closed_ladder_until_it_is_lifted(version, client):
    close_ladder(get_ladder())
    final_standings = get_standings(client)

    ban_user(version.bot.owner)
    assert get_standings(client) == [final_standings[0], final_standings[2]]
    assert "mine" not in client.get("/rankings/maklum/").text

    lift_ban(version.bot.owner)
    assert get_standings(client) == final_standings


def test_lifting_a_ban_restores_the_ranks_on_an_open_ladder(version, client):
    ranks = [(row["bot"], row["rank"], row["pairs"]) for row in get_standings(client)]

    ban_user(version.bot.owner)
    assert get_standings(client) == []

    lift_ban(version.bot.owner)
    assert [(row["bot"], row["rank"], row["pairs"]) for row in get_standings(client)] == ranks


def test_pages_and_challenges_default_to_an_open_ladder(version):
    close_ladder(get_ladder())
    owner_client = create_client(version.bot.owner)

    for path in "/", "/rankings/", version.bot.get_absolute_url():
        assert owner_client.get(path).context["ladder"].slug == "masters"
    form = owner_client.get(f"/versions/{get_house_version('greedy').pk}/challenge/").context["form"]
    assert form["ladder"].value() == get_ladder("masters").pk
    payload = {"versions": [version.pk, get_house_version("greedy").pk]}
    assert owner_client.post("/api/v1/matches", payload, content_type="application/json").json()["rules"] == "masters"


def test_default_ladder_prefers_open_status_over_matching_ruleset(site):
    successor = Ladder.objects.create(slug="next", name="Next", rules="masters,race=0")
    assert Ladder.objects.get_default(RULESETS["championship"]) == successor

    close_ladder(successor)
    assert Ladder.objects.get_default(RULESETS["championship"]).slug == "maklum"

    Ladder.objects.update(is_open=False)
    assert Ladder.objects.get_default() == successor


def test_migration_refits_open_ladders_and_leaves_closed_ones_final(site, client):
    for slug in "maklum", "masters":
        store_house_match("greedy", "random", ladder=slug, pairs=20, seed=1)
    refit_changed_ladders()
    closed_match, open_match = enqueue_house_match(), enqueue_house_match("masters")
    Ladder.objects.filter(slug="maklum").update(is_open=False)
    for rank, name in enumerate(["random", "greedy"], 1):
        Rating.objects.filter(version=get_house_version(name)).update(rank=rank)

    run_refit_migration()

    assert [row["bot"] for row in get_standings(client)] == ["random", "greedy"]
    assert [row["bot"] for row in get_standings(client, "masters")] == ["greedy", "random"]
    assert dict(Job.objects.values_list("match", "match__status")) == {open_match.pk: "queued"}
    assert Match.objects.get(pk=closed_match.pk).status == "void"
    assert "rating minus margin" not in client.get("/rankings/maklum/").text
