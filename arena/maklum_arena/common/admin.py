"""The base class of every model admin, and the read-only audit log."""

from collections.abc import Callable, Iterable
from typing import cast

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms import ModelForm, model_to_dict
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from maklum_arena.common.audit import Changes, record_audit_event
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, User


class StaffAdmin(ModelAdmin):  # type: ignore[misc]
    """Available to all staff. Deletion is disabled by default, because results depend on nearly every row."""

    list_per_page = 20
    show_full_result_count = False
    can_add = False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.can_add and request.user.is_staff

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Model, form: ModelForm[Model], change: bool) -> None:
        # Other processes may have updated the remaining columns since `obj` was loaded.
        obj.save(update_fields=form.changed_data if change else None)
        if change:
            changes = {name: (form.initial[name], form.cleaned_data[name]) for name in form.changed_data}
        else:
            changes = {name: (None, value) for name, value in form.cleaned_data.items()}
        if changes:
            self.record_form_event(
                request, AuditEvent.Action.EDIT if change else AuditEvent.Action.CREATE, obj, changes
            )

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        changes = {name: (value, None) for name, value in model_to_dict(obj, exclude=["id"]).items()}
        self.record_form_event(request, AuditEvent.Action.DELETE, obj, changes)
        obj.delete()

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Model]) -> None:
        for obj in queryset:
            self.delete_model(request, obj)

    def record_form_event(self, request: HttpRequest, action: AuditEvent.Action, obj: Model, changes: Changes) -> None:
        record_audit_event(action, cast(User, request.user), obj, changes)

    def apply_to_rows[T: Model](
        self, request: HttpRequest, rows: Iterable[T], action: Callable[[T], object], history_text: str
    ) -> None:
        """Apply `action` to each row and add `history_text` to its admin history. A ServiceError skips that row."""
        for row in rows:
            try:
                action(row)
            except ServiceError as error:
                messages.error(request, str(error))
            else:
                self.log_change(request, row, history_text)
                messages.success(request, gettext("Done: %(row)s.") % {"row": row})


@admin.register(AuditEvent)
class AuditEventAdmin(StaffAdmin):
    list_display = fields = ["at", "action", "actor", "target", "affected_user", "format_changes", "reason"]
    list_select_related = ["actor", "affected_user"]
    list_filter = ["action"]
    search_fields = ["target__exact", "actor__username", "affected_user__username"]
    ordering = ["-pk"]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    @admin.display(description=_("changes"))
    def format_changes(self, event: AuditEvent) -> str:
        return "; ".join(f"{field}: {values['old']} → {values['new']}" for field, values in event.changes.items())
