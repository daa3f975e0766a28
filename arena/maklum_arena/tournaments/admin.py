"""The tournament admin. It edits only `name` and `description`; the management page does the rest."""

from typing import cast

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from maklum_arena.common.admin import StaffAdmin
from maklum_arena.common.audit import Changes
from maklum_arena.models import AuditEvent, Tournament, User
from maklum_arena.tournaments.services.audit import record_tournament_event


@admin.register(Tournament)
class TournamentAdmin(StaffAdmin):
    list_display = ["name", "format", "status", "created_at"]
    list_filter = ["status"]
    search_fields = ["name"]
    readonly_fields = ["format", "status", "rules", "clock", "pairs", "deadline", "starts_at"]
    fields = ["name", "description", *readonly_fields]

    def record_form_event(self, request: HttpRequest, action: AuditEvent.Action, obj: Model, changes: Changes) -> None:
        record_tournament_event(cast(Tournament, obj), action, cast(User, request.user), changes=changes)
