"""Lets signed-in users share the render of a public page, apart from its `{% personal %}` blocks.

The view runs for an anonymous request, so the stored page holds nothing of any user. Each request repeats the page's
queries to validate it, and then renders only the personal blocks.
"""

import re
import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple

from django import template
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.base import FilterExpression, NodeList, Parser, Template, Token, token_kwargs
from django.template.context import Context, RequestContext
from django.utils.translation import get_language

from maklum_arena.common.query_traces import QueryTrace, trace_queries
from maklum_arena.common.sized_cache import SizedCache
from maklum_arena.common.themes import THEME_COOKIE_NAME, get_theme

SHARED_PAGES_KEY = "maklum.shared_pages"
"""The key in `request.META` of the process's `SharedPages`. Without it, the view runs for every request."""

MAX_CACHE_BYTES = 32 * 1024**2
_BLOCK_OVERHEAD_BYTES = 4096
_LOCK_COUNT = 64
_META_KEYS = "HTTP_HOST", "HTTP_X_FORWARDED_PROTO", "SERVER_NAME", "SERVER_PORT", "QUERY_STRING"
_MARKER_PATTERN = re.compile(r"<!--personal (\d+)-->")  # Users cannot write one: templates escape `<`.

type View = Callable[..., HttpResponse]

register = template.Library()


class _PersonalBlock(NamedTuple):
    template: Template
    nodes: NodeList
    values: dict[str, Any]


class _AnonymousRequest(HttpRequest):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__()
        self.method, self.path, self.path_info, self.GET = "GET", request.path, request.path_info, request.GET
        self.META = {key: request.META[key] for key in _META_KEYS if key in request.META}
        self.COOKIES = {THEME_COOKIE_NAME: get_theme(request.COOKIES)}
        self.resolver_match, self.user = request.resolver_match, AnonymousUser()
        self.personal_blocks: list[_PersonalBlock] = []
        self.excluded_user_ids: set[int] = set()


@dataclass
class _Page:
    trace: QueryTrace
    parts: list[str]
    """HTML, alternating with indexes into `personal_blocks`. Empty if the page is not public."""
    personal_blocks: list[_PersonalBlock]
    excluded_user_ids: set[int]

    def render(self, request: HttpRequest) -> str:
        parts, context = self.parts.copy(), RequestContext(request)
        root_template = self.personal_blocks[0].template
        with context.render_context.push_state(root_template), context.bind_template(root_template):
            for index in range(1, len(parts), 2):
                block = self.personal_blocks[int(parts[index])]
                with context.push(block.values):
                    parts[index] = block.nodes.render(context)
        return "".join(parts)

    def estimate_bytes(self) -> int:
        block_bytes = _BLOCK_OVERHEAD_BYTES * (1 + len(self.personal_blocks))
        text_bytes = 4 * sum(map(len, self.parts))
        return self.trace.estimate_bytes() + block_bytes + text_bytes + 100 * len(self.excluded_user_ids)


class SharedPages:
    def __init__(self) -> None:
        self._pages: SizedCache[Hashable, _Page] = SizedCache(MAX_CACHE_BYTES)
        self._locks = [threading.Lock() for _ in range(_LOCK_COUNT)]

    def get_page(self, request: _AnonymousRequest, call_view: Callable[[], HttpResponse]) -> _Page:
        key = request.path, *request.META.items(), *request.COOKIES.values(), get_language()
        page = self._pages.get(key)
        if page and page.trace.is_current():
            return page
        with self._locks[hash(key) % _LOCK_COUNT]:  # A burst of misses renders once.
            newer_page = self._pages.get(key)
            if newer_page and newer_page is not page and newer_page.trace.is_current():
                return newer_page
            page = _render_page(request, call_view)
            self._pages.put(key, page, page.estimate_bytes() + len(repr(key)))
        return page


def _render_page(request: _AnonymousRequest, call_view: Callable[[], HttpResponse]) -> _Page:
    with trace_queries() as trace:
        try:
            response = call_view()
        except Http404, PermissionDenied:
            return _Page(trace, [], [], set())
    has_csrf_token = "CSRF_COOKIE" in request.META
    if response.status_code != 200 or has_csrf_token or not trace.is_read_only or not request.personal_blocks:
        return _Page(trace, [], [], set())
    return _Page(trace, _MARKER_PATTERN.split(response.text), request.personal_blocks, request.excluded_user_ids)


def share_page(view: View, *, with_staff: bool = False) -> View:
    """For a `view` that only renders a template, and shows a user nothing special outside `{% personal %}` blocks.

    The exceptions are staff, unless `with_staff`, and those whom the view passes to `exclude_from_shared_page`.
    """

    @wraps(view)
    def serve_page(request: HttpRequest, **arguments: Any) -> HttpResponse:
        shared_pages, user = request.META.get(SHARED_PAGES_KEY), request.user
        if shared_pages and user.is_authenticated and (with_staff or not user.is_staff):
            anonymous_request = _AnonymousRequest(request)
            page = shared_pages.get_page(anonymous_request, lambda: view(anonymous_request, **arguments))
            if page.parts and user.pk not in page.excluded_user_ids:
                return HttpResponse(page.render(request))
        return view(request, **arguments)

    return serve_page


def exclude_from_shared_page(request: HttpRequest, user_ids: Iterable[int]) -> None:
    """The view shows these users more than it shows a visitor, so it must run for each of them."""
    if isinstance(request, _AnonymousRequest):
        request.excluded_user_ids.update(user_ids)


@dataclass(eq=False)
class _PersonalNode(template.Node):
    nodelist: NodeList
    expressions: dict[str, FilterExpression]

    def render(self, context: Context) -> str:
        values = {name: expression.resolve(context) for name, expression in self.expressions.items()}
        request = getattr(context, "request", None)
        if isinstance(request, _AnonymousRequest) and context.template:
            request.personal_blocks.append(_PersonalBlock(context.template, self.nodelist, values))
            return f"<!--personal {len(request.personal_blocks) - 1}-->"
        with context.push(values):
            return self.nodelist.render(context)


@register.tag("personal")
def parse_personal_block(parser: Parser, token: Token) -> template.Node:
    """`{% personal name=value %}` starts a block that may use only those names and the context processors' values."""
    expressions = token_kwargs(token.split_contents()[1:], parser)
    nodes = parser.parse(["endpersonal"])
    parser.delete_first_token()
    return _PersonalNode(nodes, expressions)
