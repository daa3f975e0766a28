"""Request and response helpers that all views share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm, IntegerField
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from maklum_arena.common.course_permissions import RequestUser, get_role
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Ladder, User


def build_attachment_headers(filename: str) -> dict[str, str]:
    """The headers that make a browser save the response as `filename`."""
    return {"Content-Disposition": content_disposition_header(True, filename) or ""}


class UserRequest(HttpRequest):
    """A request that `login_required` or an API token has authenticated."""

    user: User


@contextmanager
def report_form_errors(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Catch a ServiceError and add it to `form` as an error of `field`."""
    try:
        yield
    except ServiceError as error:
        form.add_error(field, str(error))
        form.status = error.status  # type: ignore[attr-defined]


@contextmanager
def report_errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Catch a ServiceError and display it on the next page. For POST views that have no form to render again."""
    try:
        yield
    except ServiceError as error:
        messages.error(request, str(error))


def render_form(request: HttpRequest, template: str, form: BaseForm, **context: object) -> HttpResponse:
    # Browsers log a 400 as an error, so only an exceeded quota changes the status.
    status = 429 if getattr(form, "status", None) == 429 else 200
    return render(request, template, {"form": form, **context}, status=status)


def parse_integer(text: str | None, max_value: int) -> int | None:
    """Return None if `text` is not an integer from 0 to `max_value`."""
    try:
        value: int = IntegerField(min_value=0, max_value=max_value).clean(text)
    except ValidationError:
        return None
    return value


def get_ladder_or_default(slug: str | None, user: RequestUser | None = None, course_id: int | None = None) -> Ladder:
    """The ladder named `slug`, or if that is empty, the default ladder of `course_id` or else of the site.

    A course's ladder is found by its slug only if `user` is in that course.
    """
    if not slug:
        ladder = (
            Ladder.objects.get_default(course_id=course_id) if course_id else None
        ) or Ladder.objects.get_default()
    elif "\0" in slug:  # PostgreSQL raises an error for this character in a query parameter.
        ladder = None
    else:
        ladder = Ladder.objects.filter(slug=slug).first()
        if ladder and ladder.course_id and not (user and get_role(user, ladder.course_id)):
            ladder = None
    if ladder is None:
        raise Http404
    return ladder
