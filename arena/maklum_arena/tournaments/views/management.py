"""Views for staff: managing a tournament."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import (
    UserRequest,
    report_errors_as_messages,
    report_form_errors,
)
from maklum_arena.models import Match, Tournament
from maklum_arena.tournaments.forms.management import (
    AddEntriesForm,
    DisqualifyForm,
    ReasonForm,
    ReinstateForm,
    RerunForm,
    RescheduleForm,
    SwissRoundsForm,
)
from maklum_arena.tournaments.permissions import require_organiser, require_writable
from maklum_arena.tournaments.selectors import get_snapshot_or_404
from maklum_arena.tournaments.services import management, visibility
from maklum_arena.tournaments.services.corrections import disqualify_entry, rerun_tables
from maklum_arena.tournaments.services.entries import add_entries, get_removed_entries, reinstate_entry
from maklum_arena.tournaments.services.timing import reschedule_tournament, start_tournament
from maklum_arena.tournaments.views.base import render_tournament_page
from maklum_arena.tournaments.views.corrections import preview_or_apply_correction
from maklum_engine.tournament.state import Format

Status = Tournament.Status

_WAITING_STATUSES = (Status.OPEN, Status.CLOSED)
_IN_PROGRESS_STATUSES = (Status.RUNNING, Status.PAUSED)
_MAX_BLOCKED_TABLES = 10


class ManagementAction(NamedTuple):
    title: Any
    description: Any
    statuses: tuple[Status, ...]
    form_class: type[ReasonForm]
    service: Callable[..., Any]
    """Called with the staff user, the tournament and the form's `cleaned_data` as keyword arguments."""
    has_preview: bool = False
    is_applicable: Callable[[Tournament], bool] = lambda tournament: True


_ACTIONS = {
    "pause": ManagementAction(
        _("Pause"),
        _("Matches being played finish; no others begin."),
        (Status.RUNNING,),
        ReasonForm,
        management.pause_tournament,
    ),
    "resume": ManagementAction(
        _("Resume"),
        _("Play goes on from where it stopped."),
        (Status.PAUSED,),
        ReasonForm,
        management.resume_tournament,
    ),
    "extend": ManagementAction(
        _("Change the times"),
        _("Entries that have closed open again."),
        _WAITING_STATUSES,
        RescheduleForm,
        reschedule_tournament,
    ),
    "add": ManagementAction(
        _("Add entries"),
        _("After the start, a late entry joins the next Swiss round, or catches up at the end of a round robin."),
        (*_WAITING_STATUSES, *_IN_PROGRESS_STATUSES),
        AddEntriesForm,
        add_entries,
    ),
    "reinstate": ManagementAction(
        _("Reinstate an entry"),
        _("The entry returns as it was, and its owner can enter again."),
        _WAITING_STATUSES,
        ReinstateForm,
        reinstate_entry,
        is_applicable=lambda tournament: get_removed_entries(tournament).exists(),
    ),
    "swiss-rounds": ManagementAction(
        _("Change the number of rounds"),
        _("Left empty, enough to find a winner."),
        _WAITING_STATUSES,
        SwissRoundsForm,
        management.set_swiss_rounds,
        is_applicable=lambda tournament: tournament.pairing_system == Format.SWISS,
    ),
    "disqualify": ManagementAction(
        _("Disqualify"),
        _("It plays no more and is listed last. You see the exact effect before you confirm."),
        (*_WAITING_STATUSES, *_IN_PROGRESS_STATUSES, Status.FINISHED),
        DisqualifyForm,
        disqualify_entry,
        has_preview=True,
    ),
    "replay": ManagementAction(
        _("Play again"),
        _("The same starts are used. You see the exact effect before you confirm."),
        (*_IN_PROGRESS_STATUSES, Status.FINISHED),
        RerunForm,
        rerun_tables,
        has_preview=True,
    ),
    "cancel": ManagementAction(
        _("Cancel the tournament"),
        _("This cannot be undone."),
        (*_WAITING_STATUSES, *_IN_PROGRESS_STATUSES),
        ReasonForm,
        management.cancel_tournament,
    ),
}


@login_required
def manage_tournament(request: UserRequest, slug: str) -> HttpResponse:
    snapshot = get_snapshot_or_404(request, slug)
    tournament, requested_action = snapshot.tournament, request.POST.get("step")
    require_organiser(request.user, tournament.course)
    try:
        require_writable(tournament)
    except ServiceError as error:
        messages.error(request, str(error))
        return redirect(tournament)
    if requested_action == "start":
        with report_errors_as_messages(request):
            start_tournament(request.user, tournament)
        return redirect(tournament)
    if requested_action == "show" and "confirmed" not in request.POST:
        return render_tournament_page(request, snapshot, "confirm_reveal")
    if requested_action in ("hide", "show"):
        set_visibility = visibility.hide_results if requested_action == "hide" else visibility.reveal_results
        set_visibility(request.user, tournament)
        return redirect(request.path)

    with timezone.override(tournament.time_zone):
        actions = []
        for name, action in _ACTIONS.items():
            form = action.form_class(snapshot, name, request.POST if name == requested_action else None)
            if form.is_valid():
                with report_form_errors(form):
                    run_action = partial(action.service, request.user, tournament, **form.cleaned_data)
                    if not action.has_preview:
                        run_action()
                    elif preview := preview_or_apply_correction(request, snapshot, run_action, action.title, form):
                        return preview
                    messages.success(request, gettext("Done, and written in the audit trail."))
                    return redirect(request.path)
            if (tournament.status in action.statuses and action.is_applicable(tournament)) or form.is_bound:
                actions.append((name, action, form))
        blocked_tables = tournament.tables.filter(reason="", pending_match__status=Match.Status.VOID)
        blocked_tables = blocked_tables.select_related("pending_match")[:_MAX_BLOCKED_TABLES]
        return render_tournament_page(request, snapshot, "manage", actions=actions, blocked_tables=blocked_tables)
