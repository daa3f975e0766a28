"""`maklum submit --assignment`: submits a bot, prints its receipt, and waits for its checks."""

import time
from typing import TYPE_CHECKING

from maklum_engine.record import Json
from maklum_platform.cli.queue_progress import poll_queued_resource
from maklum_platform.cli.terminal import print_json, print_output, show_progress

if TYPE_CHECKING:
    from maklum_platform.cli.site_client import SiteClient


def submit_to_assignment(
    client: SiteClient,
    assignment_id: int,
    name: str,
    archive: bytes,
    *,
    hold: bool,
    timeout_seconds: int,
    as_json: bool,
) -> bool:
    """Return False if the submission is too late to count, or fails its build or trial."""
    with show_progress("Submitting"):
        _, submission = client.send_request(
            "POST",
            f"assignments/{assignment_id}/uploads",
            files={"file": ("bot.zip", archive)},
            data={"name": name, "hold": str(hold).lower()},
        )
    if not as_json:
        print_output(_describe_receipt(submission))
    submission = poll_queued_resource(
        client,
        f"submissions/{submission['id']}",
        lambda item: item["status"] != "pending",
        time.monotonic() + timeout_seconds,
        "Waiting for the checks",
    )
    if as_json:
        print_json(submission)
    else:
        print_output(f"{_describe_result(submission)}\n{submission['url']}")
    return not submission["too_late"] and not submission["diagnosis"]


def _describe_receipt(submission: Json) -> str:
    if submission["too_late"]:
        timing = "It is too late to count. It is stored, and counts if an extension covers it."
    elif submission["late"]:
        timing = f"Late days: {submission['late_days']}. It counts only if it gives more points after the penalty."
    else:
        timing = "It is on time."
    return (
        f"Submitted {submission['bot']} at {submission['submitted_at']}. {timing}\n"
        f"Receipt code: {submission['receipt']}\nContent hash: {submission['hash']}"
    )


def _describe_result(submission: Json) -> str:
    if submission["diagnosis"]:
        warning = " It is the one that counts: submit a version that works." if submission["counts"] else ""
        return f"It failed its build or trial, and scores 0.{warning}\n{submission['diagnosis'].rstrip()}"
    outcomes = {True: "passed", False: "not passed", None: "pending"}
    return "\n".join(
        f"Score {check['min_score'] * 100:g}% against {check['opponent_name']}: {outcomes[check['passed']]}"
        for check in submission["checks"]
    )
