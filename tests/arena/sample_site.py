"""A small site with an object of each kind, and the ids and slugs for their URLs."""

from types import SimpleNamespace

from maklum_arena.accounts.services.tokens import issue_token
from maklum_arena.challenges.services import start_comparison
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Job, Ladder, Match, Version
from maklum_arena.scheduler.loop import refit_changed_ladders
from maklum_arena.tournaments.services.entries import enter_tournament
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from tests.arena.factories import create_user, upload_bot
from tests.arena.tournaments.factories import create_test_tournament
from tests.samples import CRASHING, VERBOSE

SECRET_SOURCE = "# private source"


def build_sample_site(run_pending_jobs, name="mine"):
    owner, other, staff = create_user("owner"), create_user("other"), create_user("staff", admin=True)
    version = upload_bot(owner, name, VERBOSE + SECRET_SOURCE)
    run_pending_jobs()
    held, failed = upload_bot(owner, name, hold=True), upload_bot(owner, name, CRASHING)
    spare = upload_bot(owner, "spare", hold=True)
    run_pending_jobs()
    version, held, failed = (Version.objects.get(pk=stale.pk) for stale in (version, held, failed))
    participants = [version, get_house_version("greedy"), get_house_version("random")]

    comparison = start_comparison(owner, held, Ladder.objects.first())
    finished, hidden = (
        create_test_tournament(staff, "knockout", participants),
        create_test_tournament(staff, versions=participants[:2], hidden=True),
    )
    for tournament in (finished, hidden):
        start_tournament(staff, tournament)
    while Job.objects.exists():
        run_pending_jobs()
        advance_tournaments()
    upcoming = create_test_tournament(staff, versions=participants[1:])
    refit_changed_ladders()

    return SimpleNamespace(
        users={"anonymous": None, "other": other, "owner": owner, "staff": staff},
        names={
            "bot": version.bot_id,
            "spare": spare.bot_id,
            "version": version.pk,
            "held": held.pk,
            "failed": failed.pk,
            "house": participants[1].pk,
            "match": Match.objects.filter(kind="ladder").first().pk,
            "trial": failed.trial_id,
            "comparison": comparison.pk,
            "private": comparison.matches.first().pk,
            "hidden_match": hidden.tables.get().match_id,
            "finished": finished.slug,
            "hidden": hidden.slug,
            "upcoming": upcoming.slug,
            "entry": enter_tournament(owner, upcoming, version.bot, version).pk,
            "token": issue_token(owner, "laptop")[0].pk,
        },
    )
