"""Template filters and tags that all features share."""

from collections.abc import Mapping
from datetime import UTC, datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from maklum_arena.common.labels import format_version_label, render_side_link, render_version_link
from maklum_arena.common.permissions import RequestUser, can_change_bot, can_moderate_bot, is_bot_author
from maklum_arena.models import Bot, Match, Rating, Side, Version
from maklum_engine.messages import Message

register = template.Library()
register.filter("bot_link", render_version_link)
register.filter("side_link", render_side_link)
register.filter("bot_label", format_version_label)
register.simple_tag(format_version_label, name="version_label")


@register.filter
def get_item[K, V](mapping: Mapping[K, V], key: K) -> V | None:
    return mapping.get(key)


@register.filter
def is_authored_by(bot: Bot, user: RequestUser) -> bool:
    return is_bot_author(user, bot)


@register.filter
def is_changeable_by(bot: Bot, user: RequestUser) -> bool:
    return can_change_bot(user, bot) and not (bot.course and bot.course.archived_at)


@register.filter
def is_moderated_by(bot: Bot, user: RequestUser) -> bool:
    return can_moderate_bot(user, bot) and not (bot.course and bot.course.archived_at)


@register.filter
def translate_message(message: Message) -> str:
    """Render a `message` of the engine or the sandbox in the active language."""
    return message.render(gettext)


@register.filter
def format_points(score: float | None) -> str:
    if score is None:
        return ""
    return f"{score:g}" if score.is_integer() else f"{int(score) or ''}½"


@register.filter
def render_timestamp(timestamp: datetime, precision: str = "minutes") -> SafeString:
    """A `<time>` in UTC, which site.js converts to the browser's time zone. `precision` is "minutes" or "seconds"."""
    timestamp = timestamp.astimezone(UTC)
    needs_seconds = precision == "seconds"
    return format_html(
        '<time datetime="{}"{}>{} UTC</time>',
        timestamp.isoformat(timespec="seconds"),
        " data-seconds" if needs_seconds else "",
        timestamp.strftime("%Y-%m-%d %H:%M:%S" if needs_seconds or timestamp.second else "%Y-%m-%d %H:%M"),
    )


@register.filter
def format_rank_range(rating: Rating) -> str:
    """The ranks that overlapping margins allow, or an empty string if the rank is certain."""
    return "" if rating.best_rank == rating.worst_rank else f"({rating.best_rank}–{rating.worst_rank})"


@register.filter
def order_sides(match: Match, viewpoint: Bot | Version | None) -> tuple[Side, Side]:
    """The sides of `match`, with that of `viewpoint` first."""
    first, second = match.ordered_sides
    return (second, first) if viewpoint and viewpoint not in (first.version, first.version.bot) else (first, second)


@register.filter
def has_pending_match(matches: list[Match]) -> bool:
    return any(match.is_pending for match in matches)


@register.filter
def format_duration(seconds: float) -> str:
    if seconds < 90:
        return gettext("%(count)d s") % {"count": round(seconds)}
    if seconds < 90 * 60:
        return gettext("%(count)d min") % {"count": round(seconds / 60)}
    return gettext("%(count).1f h") % {"count": seconds / 3600}
