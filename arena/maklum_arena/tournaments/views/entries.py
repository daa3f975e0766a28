"""Views for authors: entering a bot, the receipt, and withdrawing."""

from django.contrib.auth.decorators import login_required
from django.db.models import BigIntegerField
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from maklum_arena.bots.services.entry_resolution import find_failed_trials, get_pending_version
from maklum_arena.common.http import (
    UserRequest,
    parse_integer,
    render_form,
    report_errors_as_messages,
    report_form_errors,
)
from maklum_arena.common.permissions import can_change_bot, require_bot_editor
from maklum_arena.models import Entry, Tournament
from maklum_arena.tournaments.entry_owners import EntryOwner, get_bot_entry_owner, get_user_entry_owner
from maklum_arena.tournaments.forms.entries import EntryForm
from maklum_arena.tournaments.permissions import is_tournament_staff
from maklum_arena.tournaments.selectors import (
    get_entry_or_404,
    get_receipt_or_404,
    get_tournament_or_404,
)
from maklum_arena.tournaments.services import entries


@login_required
def enter_tournament(request: UserRequest, slug: str) -> HttpResponse:
    tournament = get_tournament_or_404(request, slug)
    owner, entry = _get_owner_and_replaced_entry(request, tournament)
    form = EntryForm(owner, entry, request.POST or None)
    if form.is_valid():
        bot, version = form.options[form.cleaned_data["choice"]]
        with report_form_errors(form):
            code = form.cleaned_data.get("code", "")
            return redirect(entries.enter_tournament(request.user, tournament, bot, version, code, replaces=entry))
    return render_form(request, "tournaments/enter.html", form, tournament=tournament, entry=entry)


def _get_owner_and_replaced_entry(request: UserRequest, tournament: Tournament) -> tuple[EntryOwner, Entry | None]:
    """The entry in the `entry` query parameter, or else the user's entry if only one is allowed."""
    if parameter := request.GET.get("entry"):
        if (entry_id := parse_integer(parameter, BigIntegerField.MAX_BIGINT)) is None:
            raise Http404
        entry = get_entry_or_404(tournament, entry_id)
        require_bot_editor(request.user, entry.version.bot)
        return get_bot_entry_owner(tournament, entry.version.bot), entry
    owner = get_user_entry_owner(tournament, request.user.pk)
    own_entries = owner.get_active_entries()
    return owner, own_entries[0] if tournament.entries_per_user == 1 and len(own_entries) == 1 else None


@login_required
def show_receipt(request: UserRequest, slug: str, pk: int) -> HttpResponse:
    entry = get_receipt_or_404(request, slug, pk)
    context = {
        "is_tournament_staff": is_tournament_staff(request.user, entry.tournament),
        "can_change": can_change_bot(request.user, entry.version.bot),
        "entry": entry,
        "tournament": entry.tournament,
        "pending_version": get_pending_version(entry),
        "failed_trial": find_failed_trials(entry.tournament, [entry]).get(entry.pk),
    }
    return render(request, "tournaments/receipt.html", context)


@login_required
@require_POST
def withdraw_entry(request: UserRequest, slug: str, pk: int) -> HttpResponse:
    entry = get_entry_or_404(get_tournament_or_404(request, slug), pk)
    with report_errors_as_messages(request):
        entries.withdraw_entry(request.user, entry)
    return redirect(entry.tournament)
