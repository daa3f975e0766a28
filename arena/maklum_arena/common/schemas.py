"""The API schemas that all endpoints share: paginated responses and errors."""

from collections.abc import Callable
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Field, Schema

from maklum_arena.common.pagination import Page

type Json = dict[str, Any]

Id = Annotated[int, Field(ge=1, lt=2**53)]


class Error(Schema):
    detail: str


class PageOut[T](Schema):
    items: list[T]
    next: str | None


class PageQuery(Schema):
    limit: int = Field(50, ge=1, le=200)
    after: int | None = Field(None, ge=0, lt=2**53, description="Set by the `next` link.")


def build_response_schemas(schema: Any, *statuses: int) -> dict[Any, Any]:
    """An endpoint's `response`: `schema` for each of `statuses` (200 by default), and `Error` for error statuses."""
    error_statuses = frozenset({400, 401, 403, 404, 413, 422, 429, 507})
    return {**dict.fromkeys(statuses or (200,), schema), error_statuses: Error}


def describe_file_response(media_type: str) -> Json:
    """The `openapi_extra` of an endpoint that returns a file of `media_type`."""
    return {"responses": {200: {"description": "The file", "content": {media_type: {}}}}}


def serialize_page[T](request: HttpRequest, page: Page[T], serialize_item: Callable[[T], Json]) -> Json:
    return {
        "items": list(map(serialize_item, page.items)),
        "next": page.next and request.build_absolute_uri(page.next),
    }
