"""The download of starter code, for pages and the API."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from maklum_arena.common.http import build_attachment_headers
from maklum_arena.models import Assignment, StarterCode


def build_starter_response(assignment: Assignment) -> HttpResponse:
    starter_code = get_object_or_404(StarterCode, assignment=assignment)
    headers = build_attachment_headers(starter_code.filename)
    return HttpResponse(bytes(starter_code.content), content_type="application/octet-stream", headers=headers)
