"""API endpoints for tournament entries and their deadline."""

from datetime import datetime

from django.db.models import Q
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status
from pydantic import AwareDatetime

from maklum_arena.bots.services.entry_resolution import find_failed_trials
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Id, Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.common.visibility import get_bot_or_404, get_version_or_404
from maklum_arena.models import Entry, Trial
from maklum_arena.tournaments.entry_owners import get_user_entry_owner
from maklum_arena.tournaments.permissions import is_tournament_staff, require_organiser
from maklum_arena.tournaments.selectors import get_entry_or_404, get_receipt_or_404, get_tournament_or_404
from maklum_arena.tournaments.services import entries
from maklum_arena.tournaments.services.entry_checks import load_visible_versions
from maklum_arena.tournaments.services.timing import reschedule_tournament
from maklum_engine.tournament.state import Format

router = Router(tags=["entries"])


class EntryIn(Schema):
    bot: Id
    version: Id | None = Field(None, description="If omitted, the entry follows the bot's uploads until the deadline.")
    code: str = Field("", max_length=100)
    replaces: Id | None = Field(None, description="An entry of the same owner that this one replaces.")


class ReceiptOut(Schema):
    id: int
    tournament: str
    bot: str
    owner: str
    version: int
    hash: str
    published_hash: str = Field(description="The hash in the standings and the record. It is salted in a course.")
    receipt: str
    follows_uploads: bool
    entered_at: datetime
    frozen_at: datetime | None = Field(description="Set once the version is final.")
    eligible: bool = Field(description="False if it was frozen without a version that passed its trial.")
    removed_at: datetime | None
    url: str
    diagnosis: str | None = Field(description="Why the selected version failed its trial on the tournament's ruleset.")


class AdmitIn(Schema):
    versions: list[Id] = Field(..., min_length=1, max_length=Format.SWISS.max_entrants)
    reason: str = Field("", description="Required after the deadline. Private.")


class ReinstateIn(Schema):
    entry: Id
    reason: str = Field(description="Private.")


class ExtendIn(Schema):
    deadline: AwareDatetime | None = Field(None, description="Exact. Unchanged if omitted; null clears it.")
    starts_at: AwareDatetime | None = Field(None, description="Unchanged if omitted; null clears it.")
    reason: str = Field(description="Private.")


class TimesOut(Schema):
    deadline: datetime | None
    starts_at: datetime | None


def _serialize_receipt(request: HttpRequest, entry: Entry, failed_trials: dict[int, Trial] | None = None) -> Json:
    """For a list, pass the `failed_trials` of all its entries."""
    if failed_trials is None:
        failed_trials = find_failed_trials(entry.tournament, [entry])
    return {
        "id": entry.pk,
        "tournament": entry.tournament.slug,
        "bot": entry.bot_name or entry.version.bot.name,
        "owner": entry.owner_name or entry.version.bot.owner_name,
        "version": entry.version_id,
        "hash": entry.content_hash,
        "published_hash": entry.published_hash,
        "receipt": entry.receipt,
        "follows_uploads": entry.follows_uploads,
        "entered_at": entry.entered_at,
        "frozen_at": entry.frozen_at,
        "eligible": entry.is_eligible,
        "removed_at": entry.removed_at,
        "diagnosis": failed_trials[entry.pk].diagnosis if entry.pk in failed_trials else None,
        "url": request.build_absolute_uri(entry.get_absolute_url()),
    }


@router.get("tournaments/{slug}/entries", response=build_response_schemas(PageOut[ReceiptOut]), auth=TOKEN)
def list_entries(request: UserRequest, slug: str, paging: Query[PageQuery]) -> Json:
    """The receipts of the caller and their team, or for staff everyone's. Includes removed entries."""
    tournament = get_tournament_or_404(request, slug)
    queryset = Entry.all_objects.filter(tournament=tournament)
    if not is_tournament_staff(request.user, tournament):
        owner = get_user_entry_owner(tournament, request.user.pk)
        is_personal = Q(version__bot__team=None, version__bot__owner=request.user)
        queryset = queryset.filter(is_personal | Q(version__bot__in=owner.get_bots()))
    page = paginate_queryset(request, queryset.select_related("tournament", "version__bot__owner"), "pk", paging.limit)
    failed_trials = find_failed_trials(tournament, page.items)
    return serialize_page(request, page, lambda entry: _serialize_receipt(request, entry, failed_trials))


@router.post("tournaments/{slug}/entries", response=build_response_schemas(ReceiptOut, 201), auth=TOKEN)
def enter_tournament(request: UserRequest, slug: str, payload: EntryIn) -> Status[Json]:
    """Entering a bot again changes its entry."""
    tournament, bot = get_tournament_or_404(request, slug), get_bot_or_404(request.user, payload.bot)
    version = get_version_or_404(request.user, payload.version) if payload.version else None
    replaced_entry = get_entry_or_404(tournament, payload.replaces) if payload.replaces else None
    entry = entries.enter_tournament(request.user, tournament, bot, version, payload.code, replaces=replaced_entry)
    return Status(201, _serialize_receipt(request, entry))


@router.get("tournaments/{slug}/entries/{int:id}", response=build_response_schemas(ReceiptOut), auth=TOKEN)
def get_receipt(request: UserRequest, slug: str, id: int) -> Json:
    return _serialize_receipt(request, get_receipt_or_404(request, slug, id))


@router.delete("tournaments/{slug}/entries/{int:id}", response=build_response_schemas(None, 204), auth=TOKEN)
def withdraw_entry(request: UserRequest, slug: str, id: int) -> Status[None]:
    entries.withdraw_entry(request.user, get_entry_or_404(get_tournament_or_404(request, slug), id))
    return Status(204, None)


@router.post("tournaments/{slug}/admit", response=build_response_schemas(None, 204), auth=TOKEN)
def admit_versions(request: UserRequest, slug: str, payload: AdmitIn) -> Status[None]:
    """Staff only. Adds an entry for each version, also after the deadline."""
    tournament = get_tournament_or_404(request, slug)
    require_organiser(request.user, tournament.course)
    entries.add_entries(request.user, tournament, load_visible_versions(request.user, payload.versions), payload.reason)
    return Status(204, None)


@router.post("tournaments/{slug}/reinstate", response=build_response_schemas(None, 204), auth=TOKEN)
def reinstate_entry(request: UserRequest, slug: str, payload: ReinstateIn) -> Status[None]:
    """Staff only. Reverses a disqualification before the start."""
    entries.reinstate_entry(request.user, get_tournament_or_404(request, slug), payload.entry, payload.reason)
    return Status(204, None)


@router.post("tournaments/{slug}/extend", response=build_response_schemas(TimesOut), auth=TOKEN)
def extend_tournament(request: UserRequest, slug: str, payload: ExtendIn) -> Json:
    """Staff only. A deadline in the future reopens entries."""
    tournament = get_tournament_or_404(request, slug)
    deadline = payload.deadline if "deadline" in payload.model_fields_set else tournament.deadline
    starts_at = payload.starts_at if "starts_at" in payload.model_fields_set else tournament.starts_at
    reschedule_tournament(request.user, tournament, deadline, starts_at, payload.reason)
    return {"deadline": tournament.deadline, "starts_at": tournament.starts_at}
