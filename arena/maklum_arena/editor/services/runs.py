"""Enqueues runs, stores their results, and expires them."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.assignments.selectors.access import get_assignment_or_404
from maklum_arena.bots.services.uploads import unpack_source
from maklum_arena.challenges.services import require_challengeable
from maklum_arena.common.exceptions import QuotaExceededError, ServiceError
from maklum_arena.common.http import get_ladder_or_default
from maklum_arena.common.quotas import lock_user_row
from maklum_arena.common.rate_limits import consume_rate_limit
from maklum_arena.common.visibility import get_version_or_404
from maklum_arena.editor.files import Files, build_upload, validate_files
from maklum_arena.editor.positions import load_position
from maklum_arena.editor.results import RunResult
from maklum_arena.editor.schemas import RunIn
from maklum_arena.editor.selectors import RUN_LIFETIME
from maklum_arena.jobs.selectors import get_sandbox_setup_hint
from maklum_arena.jobs.services import enqueue_job
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Job, Run, User, Version
from maklum_arena.models.constants import HOUSE
from maklum_arena.models.fields import RulesAndClock
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.terms import generate_seed

MAX_PENDING_RUNS = 20
MAX_STORED_RUNS = 50
"""For each user. Older finished runs are deleted."""


def create_run(user: User, payload: RunIn) -> Run:
    seed = generate_seed() if payload.seed is None else payload.seed
    run = Run(user=user, files=_get_files(payload), starts=payload.starts, seed=seed)
    if payload.position and payload.opponent is None:
        run.rules, run.clock, run.position = load_position(user, payload.position)
    elif payload.opponent is not None and not payload.position:
        run.opponent = _get_opponent(user, str(payload.opponent))
        terms_source = _get_terms_source(user, payload)
        run.rules, run.clock = terms_source.rules, terms_source.clock
    else:
        raise ServiceError(_("Give exactly one of opponent and position."))
    if get_sandbox_setup_hint():
        raise ServiceError(_("This site has no working sandbox yet, so it cannot run code. Tell the organiser."))
    languages = [unpack_source(build_upload(run.files)).language, run.opponent.language if run.opponent else HOUSE]

    with transaction.atomic():
        lock_user_row(user)
        _require_run_quota(user)
        run.save()
        enqueue_job(run, Job.Priority.RUN, user.pk, languages)
        old_ids = list(user.runs.order_by("-pk").values_list("pk", flat=True)[MAX_STORED_RUNS:])
        user.runs.filter(pk__in=old_ids, result__isnull=False).delete()
    return run


def store_run_result(run_id: int, result: RunResult) -> None:
    """Call this in the transaction that deletes the run's job."""
    Run.objects.filter(pk=run_id).update(result=result.to_blob(), files={})


def delete_expired_runs() -> None:
    Run.objects.filter(created_at__lt=timezone.now() - RUN_LIFETIME).only("pk").delete()


def _get_files(payload: RunIn) -> Files:
    match payload.files, payload.filename, payload.source:
        case dict(files), None, None:
            pass
        case None, str(filename), str(source):
            files = {filename: source}
        case _:
            raise ServiceError(_("Give either filename and source, or files."))
    validate_files(files)
    return files


def _get_opponent(user: User, reference: str) -> Version:
    kind, _separator, name = reference.partition(":")
    if kind == HOUSE and name in HOUSE_BOTS:
        opponent = get_house_version(name)
    elif reference.isascii() and reference.isdecimal():
        opponent = get_version_or_404(user, int(reference))
    else:
        message = _("The opponent must be a version id or one of: %(names)s.")
        raise ServiceError(message % {"names": ", ".join(f"{HOUSE}:{name}" for name in HOUSE_BOTS)})
    require_challengeable(user, opponent)
    return opponent


def _get_terms_source(user: User, payload: RunIn) -> RulesAndClock:
    if payload.assignment:
        return get_assignment_or_404(user, payload.assignment)
    return get_ladder_or_default(payload.ladder, user)


def _require_run_quota(user: User) -> None:
    if not consume_rate_limit("run", user.pk):
        message = _("You can start %(limit)d runs a minute. Try again shortly.")
        raise QuotaExceededError(message % {"limit": settings.RATE_LIMITS["run"][0]})
    if user.runs.filter(result=None).count() >= MAX_PENDING_RUNS:
        message = _("You have %(limit)d unfinished runs. Wait for one to finish.")
        raise QuotaExceededError(message % {"limit": MAX_PENDING_RUNS})
