"""Display labels of versions. Bot names are unique only per owner, so a label includes the owner."""

from django.utils.html import format_html
from django.utils.safestring import SafeString

from maklum_arena.models import Match, Side, Version


def format_version_label(version: Version, bot_name: str = "", owner_name: str = "") -> str:
    """Plain text such as `naga v2 (alice)`. Load `version` with `bot__owner`.

    `bot_name` and `owner_name` override the current names, for results that store the names of an earlier time.
    """
    name = version.format_name(bot_name)
    return name if version.is_house or version.bot.is_hidden else f"{name} ({owner_name or version.bot.owner_name})"


def format_match_labels(match: Match) -> list[str]:
    """The labels of the first and the second version. Load `match` with `prefetch_sides()`."""
    return [
        str(side) if _is_from_outside_course(side) else format_version_label(side.version, *side.frozen_names)
        for side in match.ordered_sides
    ]


def render_version_link(version: Version, bot_name: str = "", owner_name: str = "") -> SafeString:
    """The text of `format_version_label`, linked to the pages of the bot and its owner."""
    bot = version.bot
    if bot.is_hidden:
        return _render_unlinked_name(version, bot_name)
    link = format_html('<a class="name" href="{}">{}</a>', bot.get_absolute_url(), bot_name or bot.name)
    if version.is_house:
        return link
    if bot.course_id:  # The owner's page has the username in its URL.
        return format_html(
            '{} <span class="muted small">v{}</span> <span class="muted small breakable">({})</span>',
            link,
            version.number,
            owner_name or bot.owner_alias,
        )
    return format_html(
        '{} <span class="muted small">v{}</span> <a class="owner small" href="{}">({})</a>',
        link,
        version.number,
        bot.owner.get_absolute_url(),
        owner_name or bot.owner.username,
    )


def render_side_link(side: Side) -> SafeString:
    if _is_from_outside_course(side):
        return _render_unlinked_name(side.version, side.frozen_names[0])
    return render_version_link(side.version, *side.frozen_names)


def _is_from_outside_course(side: Side) -> bool:
    """Whether `side` is, for example, a submitted public bot, whose owner's username the course must not show."""
    return side.match.course_id not in (None, side.version.bot.course_id) and not side.version.is_house


def _render_unlinked_name(version: Version, bot_name: str) -> SafeString:
    return format_html(
        '<span class="breakable">{}</span> <span class="muted small">v{}</span>',
        bot_name or version.bot.name,
        version.number,
    )
