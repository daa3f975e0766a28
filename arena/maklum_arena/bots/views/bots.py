"""Views of the bot page, the owner page and the bot settings."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from maklum_arena.bots.forms import MatchFilterForm, RenameBotForm
from maklum_arena.bots.selectors import get_owner_bots
from maklum_arena.bots.services import management
from maklum_arena.bots.services.erasure import get_course_retained_versions
from maklum_arena.bots.views.activity import visit_bot_page
from maklum_arena.common.bot_authors import get_bot_authors
from maklum_arena.common.http import get_ladder_or_default, render_form, report_errors_as_messages, report_form_errors
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.permissions import can_manage_bot, can_upload_to_bot, require_bot_editor
from maklum_arena.common.visibility import get_bot_or_404
from maklum_arena.ladders.selectors import OWNER_NOT_BANNED, get_rating_history, paginate_head_to_head, prefetch_ratings
from maklum_arena.matches.lost_games import paginate_lost_games
from maklum_arena.matches.selectors import filter_visible_sides, paginate_side_matches
from maklum_arena.models import Bot, Ladder, User, Version
from maklum_arena.models.constants import HOUSE
from maklum_engine.house.roster import HOUSE_BOTS


def show_bot(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_bot_or_404(request.user, pk, Bot.objects.select_related("owner", "playing"))
    ladder = get_ladder_or_default(request.GET.get("ladder"), request.user, bot.course_id)
    # Without a ladder tab, the lists include challenges and tournaments, which belong to no ladder.
    selected_ladder = ladder if request.GET.get("ladder") else None
    form = MatchFilterForm(request.GET)
    form.is_valid()
    sides = form.filter_by_opponent_and_result(filter_visible_sides(request.user).filter(bot=bot))
    if selected_ladder:
        sides = sides.filter(match__ladder=selected_ladder)

    all_versions = bot.versions.prefetch_related(prefetch_ratings())
    versions = paginate_queryset(
        request, all_versions.exclude(pk=bot.playing_id or 0), "-number", size=6, cursor="version"
    )
    versions.items[:0] = all_versions.filter(pk=bot.playing_id) if bot.playing_id else []
    history = get_rating_history(ladder, bot)
    if rating := ladder.ratings.filter(OWNER_NOT_BANNED, version=bot.playing_id or 0).first():
        history.append((timezone.now(), rating.version_id, rating.elo, rating.margin))
    context = {
        "bot": bot,
        "ladder": ladder,
        "selected_ladder": selected_ladder,
        "ladders": Ladder.objects.filter(course=bot.course_id),
        "authors": get_bot_authors(request.user, bot.course_id, [bot]).get(bot.pk),
        "can_upload": can_upload_to_bot(request.user, bot),
        "can_manage": can_manage_bot(request.user, bot) and not bot.deleted_at,
        "house_bot": HOUSE_BOTS.get(bot.name) if bot.owner.username == HOUSE else None,
        "rating": rating,
        "history": {
            "x": [round(at.timestamp()) for at, *_rest in history],
            "y": [elo for _at, _version, elo, _margin in history],
            "band": [margin for *_rest, margin in history],
            "label": str(_("Rating")),
        },
        "versions": versions,
        "has_pending_version": any(version.status == Version.Status.PENDING for version in versions.items),
        "head_to_head": paginate_head_to_head(request, ladder, bot.playing) if bot.playing else None,
        "form": form,
        "matches": paginate_side_matches(request, form.filter_by_ending(sides), 15),
        "lost_games": paginate_lost_games(request, sides, form.get_endings(), 10, cursor="lost"),
        **visit_bot_page(request, bot),
    }
    return render(request, "bots/bot.html", context)


def show_owner(request: HttpRequest, username: str) -> HttpResponse:
    owner = get_object_or_404(User, username=username)
    page = paginate_queryset(request, get_owner_bots(request.user, owner.username), "pk")
    return render(request, "bots/owner.html", {"owner": owner, "page": page, "is_own_page": owner == request.user})


@login_required
def edit_bot(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_bot_or_404(request.user, pk, Bot.objects.filter(deleted_at=None))
    require_bot_editor(request.user, bot)
    form = RenameBotForm(request.POST or None, initial={"name": bot.name})
    if form.is_valid():
        with report_form_errors(form, "name"):
            management.rename_bot(request.user, bot, form.cleaned_data["name"])
            return redirect(bot)
    has_retained_versions = get_course_retained_versions().filter(bot=bot).exists()
    return render_form(request, "bots/settings.html", form, bot=bot, has_retained_versions=has_retained_versions)


@login_required
@require_POST
def retire_bot(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_bot_or_404(request.user, pk)
    with report_errors_as_messages(request):
        management.retire_bot(request.user, bot)
    return redirect(bot)


@login_required
@require_POST
def delete_bot(request: HttpRequest, pk: int) -> HttpResponse:
    bot = get_bot_or_404(request.user, pk)
    with report_errors_as_messages(request):
        management.delete_bot(request.user, bot)
        return redirect("course-bots", bot.course.slug) if bot.course else redirect(bot.owner)
    return redirect(bot)
