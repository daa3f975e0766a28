"""The API endpoint of the job queue."""

from django.http import HttpRequest
from ninja import Router, Schema

from maklum_arena.common.schemas import Json, build_response_schemas
from maklum_arena.jobs.selectors import build_queue_report

router = Router(tags=["ladders"])


class WorkerOut(Schema):
    lane: str
    sandbox: str
    languages: list[str]


class QueueSummaryOut(Schema):
    kind: str
    waiting: int
    running: int
    wait_seconds: int | None


class QueueOut(Schema):
    workers: list[WorkerOut]
    lines: list[QueueSummaryOut]


@router.get("queue", response=build_response_schemas(QueueOut))
def get_queue(request: HttpRequest) -> Json:
    report = build_queue_report(request.user)
    summaries = [
        {
            "kind": summary.priority.name.lower(),
            "waiting": summary.waiting,
            "running": summary.running,
            "wait_seconds": summary.wait_seconds,
        }
        for summary in report.summaries
    ]
    return {"workers": report.workers, "lines": summaries}
