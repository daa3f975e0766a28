"""Factories for users, bots and matches, which call the site's own services."""

import itertools

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from maklum_arena.accounts.services.management import create_account
from maklum_arena.accounts.services.tokens import issue_token
from maklum_arena.bots.services.trials import record_trial_results
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match, store_result
from maklum_arena.models import Job, Ladder, Match
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from tests.samples import GREEDY, PASSWORD

_file_counter = itertools.count()


def create_user(name="author", *, admin=False):
    return create_account(name, PASSWORD, admin=admin)


def create_client(user):
    """A client with a session for pages and a token for the API."""
    client = Client(headers={"Authorization": f"Bearer {issue_token(user, 'test')[1]}"})
    client.force_login(user)
    return client


def create_source_file(code=GREEDY, filename="bot.py"):
    """An uploaded file with unique content."""
    return SimpleUploadedFile(filename, f"{code}\n# {next(_file_counter)}\n".encode())


def upload_bot(user, name="mine", code=GREEDY, *, hold=False):
    """A pending version. The `run_pending_jobs` fixture plays its trial."""
    return upload_version(user, name, create_source_file(code), hold=hold)[0]


def pass_trials(version):
    """Store a pass for each pending trial of `version`, without a worker."""
    finish_trials(version, failing_rules=())


def finish_trials(version, failing_rules=("maklum", "masters")):
    """Store a result for each pending trial of `version`, without a worker. Those on `failing_rules` fail."""
    failure = Diagnosis(FailureReason(FailureType.COMPILE_ERROR))
    trials = list(version.trials.filter(status="pending"))
    Job.objects.filter(version=version).delete()
    results = [(trial, failure if str(trial.ruleset) in failing_rules else None, None) for trial in trials]
    record_trial_results(version, results)


def store_house_match(first="greedy", second="random", *, ladder=None, versions=None, **terms):
    """Play a match between two house bots, and store it as theirs or as that of `versions`."""
    ladder = ladder and Ladder.objects.get(slug=ladder)
    terms = Terms(**{"pairs": 1, **({"rules": ladder.ruleset} if ladder else {}), **terms})
    kind = Match.Kind.LADDER if ladder else Match.Kind.CHALLENGE
    match = create_match(kind, *(versions or map(get_house_version, (first, second))), terms, ladder=ladder)
    store_result(match, play_match(HOUSE_BOTS[first].entrant, HOUSE_BOTS[second].entrant, terms), 0.1)
    return match
