"""Renders an assignment's description. HTML in it stays text."""

from functools import lru_cache

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

_TOP_HEADING_LEVEL = 3
"""The course's name and the assignment's are the levels above."""
_ALIGNMENT_CLASSES = {"text-align:right": "end", "text-align:center": "centre"}
_parser = MarkdownIt("js-default", {"html": False})


@lru_cache(maxsize=64)
def render_markdown(text: str) -> SafeString:
    tokens = _parser.parse(text)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    used_tags = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(6, _TOP_HEADING_LEVEL + used_tags.index(token.tag))}"
    for token in tokens:
        # The content security policy forbids style attributes.
        if css_class := _ALIGNMENT_CLASSES.get(str(token.attrs.pop("style", ""))):
            token.attrSet("class", css_class)
    return SafeString(_parser.renderer.render(tokens, _parser.options, {}))
