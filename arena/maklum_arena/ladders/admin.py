"""The admin page for ladders."""

from typing import Any, cast

from django.contrib import admin
from django.db.models import Field, Model, QuerySet
from django.forms import Field as FormField
from django.http import HttpRequest
from unfold.widgets import INPUT_CLASSES

from maklum_arena.common.admin import StaffAdmin
from maklum_arena.common.ruleset_field import RulesetField, RulesetInput
from maklum_arena.ladders.services.closing import close_ladder
from maklum_arena.ladders.services.matchmaking import invalidate_course_ladders
from maklum_arena.models import Ladder


@admin.register(Ladder)
class LadderAdmin(StaffAdmin):
    can_add = True
    list_display = ["name", "slug", "rules", "clock", "is_open"]
    fields = ["name", "slug", "rules", "clock", "is_open"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Ladder]:
        # A course's ladder is changed in the course's settings.
        return Ladder.objects.filter(course=None)

    def get_readonly_fields(self, request: HttpRequest, obj: Ladder | None = None) -> list[str]:
        # One rating fit cannot combine results from different rulesets or clocks.
        return ["slug", "rules", "clock"] if obj else []

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        ladder = cast(Ladder, obj)
        if change and not ladder.is_open:
            close_ladder(ladder)
        else:
            invalidate_course_ladders([None])
        super().save_model(request, obj, form, change)

    def formfield_for_dbfield(self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any) -> FormField | None:
        if db_field.name == "rules":
            return db_field.formfield(form_class=RulesetField, widget=RulesetInput({"class": " ".join(INPUT_CLASSES)}))
        return cast(FormField | None, super().formfield_for_dbfield(db_field, request, **kwargs))
