"""The query count of a list page or endpoint does not depend on its row count."""

from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext

from maklum_arena.accounts.services.tokens import issue_token
from maklum_arena.models import Comparison, Invitation, Ladder, Match, Version, Worker
from maklum_arena.scheduler.loop import refit_changed_ladders
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.factories import create_client, store_house_match, upload_bot
from tests.arena.sample_site import build_sample_site
from tests.arena.tournaments.factories import create_test_tournament, create_versions

LIST_PATHS = [
    *"""
    / /queue/ /rankings/ /rankings/?search=r /matches/ /bots/{bot}/ /bots/{bot}/?result=win /versions/{version}/
    /people/owner/ /upload/ /versions/{house}/challenge/ /comparisons/{comparison}/ /account/tokens/ /tournaments/
    /tournaments/new/ /tournaments/{upcoming}/ /tournaments/{upcoming}/enter/ /tournaments/{upcoming}/manage/
    /api/v1/bots /api/v1/bots/{bot}/history /api/v1/versions?bot={bot} /api/v1/versions/{version}/opponents
    /api/v1/ladders /api/v1/ladders/maklum/standings /api/v1/matches /api/v1/matches?version={version}
    /api/v1/bots/{bot}/lost-games
    /api/v1/games /api/v1/queue /api/v1/tokens /api/v1/tournaments /api/v1/tournaments/{upcoming}
    /api/v1/comparisons?version={version} /api/v1/matches/{match}/logs
    /api/v1/tournaments/{upcoming}/entries
    """.split(),  # noqa: SIM905
    *(f"/admin/arena/{model._meta.model_name}/" for model in admin.site._registry),
]


def add_rows(sample_site, count):
    owner, staff = sample_site.users["owner"], sample_site.users["staff"]
    version = Version.objects.get(pk=sample_site.names["version"])
    for opponent in create_versions(count):
        match = store_house_match(ladder="maklum", versions=(version, opponent), pairs=2, seed=1)
        Match.objects.filter(pk=match.pk).update(comparison=sample_site.names["comparison"])
        Comparison.objects.create(version=version, baseline=opponent, running=False)
        upload_bot(owner)
        upload_bot(owner, f"bot {opponent.pk}")
        issue_token(owner, "another")
        start_tournament(staff, create_test_tournament(staff, versions=[version, opponent]))
        Ladder.objects.create(slug=f"ladder-{opponent.pk}", name="Another")
        Invitation.objects.create(note="another")
        Worker.objects.create(name="another", lane="slot")
    refit_changed_ladders()


def test_query_counts_do_not_grow_with_the_data(run_pending_jobs):
    sample_site = build_sample_site(run_pending_jobs)
    owner = sample_site.users["owner"]
    owner.is_staff = True
    owner.save()
    client = create_client(owner)

    def count_queries(path):
        with CaptureQueriesContext(connection) as queries:
            response = client.get(path.format(**sample_site.names))
            response.getvalue()
        assert response.status_code == 200, path
        return len(queries)

    add_rows(sample_site, 2)
    count_queries("/api/v1/tokens")
    initial_counts = {path: count_queries(path) for path in LIST_PATHS}
    add_rows(sample_site, 7)
    final_counts = {path: count_queries(path) for path in LIST_PATHS}

    counts = {path: (initial_counts[path], final_counts[path]) for path in LIST_PATHS}
    assert {path: (initial, final) for path, (initial, final) in counts.items() if final > initial} == {}
