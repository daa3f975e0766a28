"""Previews the effect of a correction, and applies it once it is confirmed."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from maklum_arena.tournaments.forms.management import ReasonForm
from maklum_arena.tournaments.selectors import TournamentSnapshot
from maklum_arena.tournaments.services.corrections import Effect, StalePreviewError
from maklum_arena.tournaments.views.audit_trail import format_change
from maklum_arena.tournaments.views.base import render_tournament_page


def preview_or_apply_correction(
    request: HttpRequest,
    snapshot: TournamentSnapshot,
    run_correction: Callable[..., Effect],
    title: object,
    form: ReasonForm,
) -> HttpResponse | None:
    """If `request` confirms the current effect, call `run_correction` and return None. Else return the preview."""
    stale_message = ""
    if digest := request.POST.get("confirmed"):
        try:
            run_correction(expected_digest=digest)
        except StalePreviewError as error:
            stale_message = str(error)
        else:
            return None
    effect = run_correction(dry_run=True)
    previous_rows = {row.number: row for row in effect.previous_standings}
    return render_tournament_page(
        request,
        snapshot,
        "confirm_correction",
        title=title,
        form=form,
        digest=effect.digest,
        stale_message=stale_message,
        changes=[format_change(snapshot, field, *values) for field, values in effect.table_changes.items()],
        match_groups=[
            (_("Matches voided at once"), effect.voided_matches),
            (_("Matches voided only if the new result changes their pairing"), effect.dependent_matches),
        ],
        standings=[(snapshot.get_competitor(row.number), row, previous_rows[row.number]) for row in effect.standings],
    )
