"""Extracts a live region from a rendered page."""

import re

_CSRF_VALUE_PATTERN = re.compile(r'(?<=<input type="hidden" name="csrfmiddlewaretoken") value="\w+"')


def extract_region(page: str, element_id: str) -> str:
    """The element of `page` that `render_live_attributes` gave `element_id`.

    Counting tags is exact, because templates escape every other `<`. CSRF tokens are removed: they differ in each
    render, and belong to one client.
    """
    start = page.rindex("<", 0, page.index(f'id="{element_id}" data-region="'))
    tag_name = page[start + 1 : page.index(" ", start)]
    depth = 0
    for tag in re.compile(rf"<(/?){tag_name}[\s>]").finditer(page, start):
        depth += -1 if tag[1] else 1
        if depth == 0:
            return _CSRF_VALUE_PATTERN.sub("", page[start : tag.end()])
    raise ValueError(f"The <{tag_name}> with id {element_id!r} has no end tag.")
