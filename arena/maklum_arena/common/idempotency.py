"""Processes a form submission once, however often a double click or a reload repeats it.

Django masks the CSRF token differently in each rendered form, so equal POST data identifies a repeated submission.
"""

import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Concatenate

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from maklum_arena.models import FormSubmission

_RETENTION = timedelta(days=7)


def claim_submission(request: HttpRequest) -> tuple[FormSubmission, bool]:
    """The submission's row, and whether it is new. A concurrent repeat blocks until this transaction ends."""
    FormSubmission.objects.filter(created_at__lt=timezone.now() - _RETENTION).delete()
    # Without a token in its body, a repeat is indistinguishable from an intentional second request.
    is_identifiable = "csrfmiddlewaretoken" in request.POST
    digest = _hash_request(request, "digest") if is_identifiable else secrets.token_hex(32)
    return FormSubmission.objects.get_or_create(digest=digest)


def derive_secret(request: HttpRequest, submission: FormSubmission) -> str:
    """64 hex digits that each repeat of `submission` reproduces, and that the database does not contain."""
    return _hash_request(request, f"secret {submission.pk} {submission.digest}")


def deduplicate_submissions[R: HttpRequest, **P](
    view: Callable[Concatenate[R, P], HttpResponse],
) -> Callable[Concatenate[R, P], HttpResponse]:
    """For a `view` that redirects on success: a repeated POST gets the same redirect and has no effect."""

    @wraps(view)
    def handle_request(request: R, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        with transaction.atomic():
            submission, is_new = claim_submission(request)
            if not is_new:
                return HttpResponseRedirect(submission.location)
            response = view(request, *args, **kwargs)
            if isinstance(response, HttpResponseRedirect):
                submission.location = response.url
                submission.save(update_fields=["location"])
            else:
                submission.delete()
            return response

    return handle_request


def _hash_request(request: HttpRequest, salt: str) -> str:
    content = f"{request.user.pk} {request.path} {request.POST.urlencode()}"
    return salted_hmac(salt, content, algorithm="sha256").hexdigest()
