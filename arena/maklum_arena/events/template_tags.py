"""Subscribes an element of a page to its changes."""

from django import template
from django.template import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString

from maklum_arena.events.topics import declare_region

register = template.Library()


@register.simple_tag(takes_context=True)
def render_live_attributes(context: RequestContext, element_id: str, is_live: object = True) -> SafeString:
    """The attributes of a region that live-regions.js updates. A page has a stream while any region `is_live`."""
    declare_region(context.request, element_id)
    return format_html('id="{}" data-region="{}"', element_id, "live" if is_live else "final")
