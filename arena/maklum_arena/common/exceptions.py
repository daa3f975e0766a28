"""Errors that services raise. Pages display the message; the API returns it with `status`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.http import Http404


class ServiceError(Exception):
    status = 400


class QuotaExceededError(ServiceError):
    status = 429


class MissingFileError(Http404):
    """A 404 whose message is displayed to the user."""


@contextmanager
def convert_validation_errors() -> Iterator[None]:
    """Raise a model's ValidationError as a ServiceError that names each invalid field."""
    try:
        yield
    except ValidationError as error:
        raise ServiceError("; ".join(f"{field}: {texts[0]}" for field, texts in error.message_dict.items())) from None
