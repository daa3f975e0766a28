"""Drafts and runs are private to their author, even from teammates and course staff."""

from maklum_arena.editor.schemas import DraftIn, RunIn
from maklum_arena.editor.services.drafts import create_draft
from maklum_arena.editor.services.runs import create_run
from tests.arena.sample_course import MEMBERS, CourseCase
from tests.samples import GREEDY

AUTHOR = {"author"}
USERS = MEMBERS | {"other_instructor"}
_FILES = {"bot.py": f"print('secret draft', file=__import__('sys').stderr)\n{GREEDY}"}
_RUN = {"files": _FILES, "opponent": "house:random"}


def build_private_case(request_line, status=200, body=None, **options):
    return CourseCase(request_line, AUTHOR, status, body, denied_status=404, **options)


CASES = [
    CourseCase("GET /editor/", USERS),
    build_private_case("GET /editor/drafts/{draft}/"),
    build_private_case("GET /editor/drafts/{draft}/download/"),
    build_private_case("GET /editor/drafts/{draft}/delete/"),
    build_private_case("POST /editor/drafts/{draft}/delete/", 302),
    build_private_case("GET /editor/drafts/{draft}/files/", statuses={"visitor": 401}),
    build_private_case("GET /editor/runs/{run}/", statuses={"visitor": 401}),
    CourseCase("GET /editor/opponents/?name=e", USERS, statuses={"visitor": 401}),
    # These take JSON, so the form data is rejected after the permission check.
    build_private_case("POST /editor/drafts/{draft}/submit/", 400, statuses={"visitor": 401}),
    CourseCase("POST /editor/drafts/", USERS, 400, statuses={"visitor": 401}),
    CourseCase("POST /editor/runs/", USERS, 400, statuses={"visitor": 401}),
    CourseCase("GET /api/v1/drafts", USERS),
    CourseCase("POST /api/v1/drafts", MEMBERS, 201, {"name": "new", "language": "python", "course": "{course}"}),
    build_private_case("GET /api/v1/drafts/{draft}"),
    build_private_case("PUT /api/v1/drafts/{draft}", body={"revision": 1, "files": {"bot.py": ""}}),
    build_private_case("POST /api/v1/drafts/{draft}/submit", 201, {"hold": True}),
    build_private_case("DELETE /api/v1/drafts/{draft}", 204),
    CourseCase("POST /api/v1/runs", USERS, 201, _RUN),
    build_private_case("GET /api/v1/runs/{run}"),
    build_private_case("DELETE /api/v1/runs/{run}", 204),
]


def add_samples(sample, run_pending_jobs):
    author = sample.users["author"]
    draft = create_draft(author, DraftIn(name="private-draft", files=_FILES, course=sample.course.slug))
    sample.names |= {"draft": draft.pk, "run": create_run(author, RunIn(**_RUN)).pk}
    sample.secrets |= {"secret draft": AUTHOR, draft.name: AUTHOR, draft.backup_key: AUTHOR}
    run_pending_jobs()
