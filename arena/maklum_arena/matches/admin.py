"""The match admin: search, void reasons and the void action."""

import re
from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.views.main import SEARCH_VAR
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.paginator import InfinitePaginator

from maklum_arena.common.admin import StaffAdmin
from maklum_arena.common.labels import format_match_labels
from maklum_arena.matches.selectors import search_bots
from maklum_arena.matches.services.voiding import void_match_as_staff
from maklum_arena.models import Bot, Match, Side, User

COMMON_WORD_BOT_COUNT = 100


def _find_bots(word: str) -> QuerySet[Bot]:
    return search_bots(word) | Bot.objects.filter(owner__username__icontains=word)  # Also in courses.


def _is_common(word: str) -> bool:
    return _find_bots(word)[COMMON_WORD_BOT_COUNT - 1 :].exists()


@admin.register(Match)
class MatchAdmin(StaffAdmin):
    list_display = ["__str__", "format_bots", "kind", "status", "void_reason", "created_at"]
    list_filter = ["status", "kind"]
    search_fields = ["id__exact"]
    search_help_text = _("A match's number, or part of the name of a bot or its owner.")
    # `seed` is omitted, because staff may own bots in the match.
    fields = readonly_fields = [
        "format_bots",
        "kind",
        "course",
        "ladder",
        "status",
        "void_reason",
        "audience",
        "rules",
        "clock",
        "pairs",
    ]
    actions = ["void_matches"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Match]:
        return Match.objects.prefetch_sides()

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Match], search_term: str
    ) -> tuple[QuerySet[Match], bool]:
        # `search_fields` would join every side to its bot and owner. A subquery for each word uses the index on bots.
        for word in search_term.split():
            sides = Side.objects.filter(bot__in=_find_bots(word))
            # For a common word it is faster to test the newest matches than to list all matches of its bots.
            condition = (
                Q(Exists(sides.filter(match=OuterRef("pk")))) if _is_common(word) else Q(pk__in=sides.values("match"))
            )
            if re.fullmatch("#?[0-9]{1,18}", word):
                condition |= Q(pk=word.removeprefix("#"))
            queryset = queryset.filter(condition)
        return queryset, False

    def get_paginator(self, request: HttpRequest, queryset: QuerySet[Match], per_page: int, *options: Any) -> Any:
        words = request.GET.get(SEARCH_VAR, "").split()
        if words and all(map(_is_common, words)):  # Counting these results would read most of the table.
            return InfinitePaginator(queryset, per_page)
        return super().get_paginator(request, queryset, per_page, *options)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        if isinstance(changelist.paginator, InfinitePaginator):
            changelist.result_count = len(changelist.result_list)  # Hides "Select all", whose number is unknown.
        return changelist

    @admin.display(description=_("bots"))
    def format_bots(self, match: Match) -> str:
        return " – ".join(format_match_labels(match))

    @admin.action(description=_("Void, and rate everyone without it"))
    def void_matches(self, request: HttpRequest, matches: QuerySet[Match]) -> None:
        actor = cast(User, request.user)
        self.apply_to_rows(request, matches, lambda match: void_match_as_staff(actor, match), "Voided.")
