"""Admin pages for bots and versions."""

import re
from functools import partial
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.bots.services.management import choose_version, remove_from_ladders, restore_to_ladders
from maklum_arena.bots.services.trials import retry_trials
from maklum_arena.bots.trial_delays import describe_trial_delays, get_delayed_trial_jobs
from maklum_arena.common.admin import StaffAdmin
from maklum_arena.common.http import UserRequest
from maklum_arena.models import Bot, Version


@admin.register(Bot)
class BotAdmin(StaffAdmin):
    list_display = ["name", "owner", "playing", "removed_at", "created_at"]
    list_select_related = ["owner", "playing__bot"]
    search_fields = ["name", "owner__username"]
    fields = readonly_fields = ["name", "owner", "course", "playing", "removed_at", "created_at", "deleted_at"]
    actions = ["retire", "restore"]

    @admin.action(description=_("Take off the ladders"))
    def retire(self, request: UserRequest, queryset: QuerySet[Bot]) -> None:
        self.apply_to_rows(request, queryset, partial(remove_from_ladders, request.user), "Retired.")

    @admin.action(description=_("Put back on the ladders"))
    def restore(self, request: UserRequest, queryset: QuerySet[Bot]) -> None:
        self.apply_to_rows(request, queryset, partial(restore_to_ladders, request.user), "Restored.")


class DelayedTrialFilter(admin.SimpleListFilter):
    title = _("trial")
    parameter_name = "trial"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("delayed", gettext("delayed"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Version]) -> QuerySet[Version]:
        return queryset.filter(job__in=get_delayed_trial_jobs()) if self.value() else queryset


@admin.register(Version)
class VersionAdmin(StaffAdmin):
    list_display = ["__str__", "bot__owner", "language", "status", "get_delay_cause", "created_at"]
    list_select_related = ["bot__owner"]
    list_filter = ["status", DelayedTrialFilter]
    search_fields = ["bot__name", "bot__owner__username", "^sha256"]
    fields = readonly_fields = [
        "bot",
        "number",
        "language",
        "status",
        "held",
        "filename",
        "size",
        "sha256",
        "build_log",
    ]
    actions = ["choose", "retry"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Version], search_term: str
    ) -> tuple[QuerySet[Version], bool]:
        # `search_fields` would compare the names once for each version instead of once for each bot.
        for word in search_term.split():
            condition = Q(bot__in=Bot.objects.filter(Q(name__icontains=word) | Q(owner__username__icontains=word)))
            if re.fullmatch("[0-9a-fA-F]+", word):
                condition |= Q(sha256__startswith=word.lower())
            queryset = queryset.filter(condition)
        return queryset, False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        causes = describe_trial_delays(request.user, changelist.result_list)
        for version in changelist.result_list:
            version.delay_cause = causes.get(version.pk, "")
        return changelist

    @admin.display(description=_("cause of delay"))
    def get_delay_cause(self, version: Any) -> str:
        return str(version.delay_cause)

    @admin.action(description=_("Let this version play"))
    def choose(self, request: UserRequest, queryset: QuerySet[Version]) -> None:
        self.apply_to_rows(request, queryset, partial(choose_version, request.user), "Chosen to play.")

    @admin.action(description=_("Retry the trial"))
    def retry(self, request: UserRequest, queryset: QuerySet[Version]) -> None:
        self.apply_to_rows(request, queryset, partial(retry_trials, request.user), "Trial repeated.")
