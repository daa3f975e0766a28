"""Keyset pagination: unlike with an offset, the cost of a page does not depend on its position."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest

PAGE_SIZE = 30


@dataclass
class Page[T]:
    items: list[T]
    next: str | None
    """The relative URL of the next page, or None on the last page."""
    first: str | None
    """The relative URL of the first page, or None on the first page."""


def paginate_queryset[T](
    request: HttpRequest,
    rows: QuerySet[Any, T],
    key: str = "-pk",
    size: int = PAGE_SIZE,
    cursor: str = "after",
) -> Page[T]:
    """One page of `rows`, ordered by the unique integer field `key`.

    The query parameter named `cursor` contains the last key of the previous page.
    """
    field = key.removeprefix("-")
    last_key = request.GET.get(cursor, "")
    if has_cursor := last_key.isascii() and last_key.isdigit() and len(last_key) < 19:
        rows = rows.filter(**{f"{field}__{'gt' if field == key else 'lt'}": int(last_key)})
    items = list(rows.order_by(key)[: size + 1])

    next_url = build_page_url(request, cursor, str(getattr(items[size - 1], field))) if len(items) > size else None
    return Page(items[:size], next_url, build_page_url(request, cursor, None) if has_cursor else None)


def paginate_union[T: Model](request: HttpRequest, parts: Iterable[QuerySet[T]], size: int, cursor: str) -> Page[T]:
    """One page of the rows of all `parts`, newest first, with one query for each part."""
    pages = [paginate_queryset(request, rows, size=size, cursor=cursor) for rows in parts]
    items = sorted({item for page in pages for item in page.items}, key=lambda item: item.pk, reverse=True)
    has_next = len(items) > size or any(page.next for page in pages)
    next_url = build_page_url(request, cursor, str(items[size - 1].pk)) if has_next else None
    return Page(items[:size], next_url, pages[0].first)


def build_page_url(request: HttpRequest, cursor: str, position: str | None) -> str:
    """The request's URL with the query parameter `cursor` set to `position`, or removed if that is None."""
    query = request.GET.copy()
    query.pop(cursor, None)
    if position is not None:
        query[cursor] = position
    return f"{request.get_full_path().partition('?')[0]}?{query.urlencode()}"
