"""Waits for a version or a submission, and shows its position in the site's queue meanwhile."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from maklum_engine.record import Json
from maklum_platform.cli.terminal import print_error, show_progress

if TYPE_CHECKING:
    from maklum_platform.cli.site_client import SiteClient


def poll_queued_resource(
    client: SiteClient, path: str, is_final: Callable[[Json], bool], deadline: float, progress_text: str
) -> Json:
    """Without a terminal there is no progress bar, so the first position behind another upload is printed."""
    should_print = not sys.stderr.isatty()
    with show_progress(progress_text) as update_progress:

        def report_position(resource: Json) -> bool:
            nonlocal should_print
            update_progress(None, describe_queue_position(resource) or progress_text)
            if should_print and (resource.get("queue_position") or 0) > 1:
                print_error(describe_queue_position(resource))
                should_print = False
            return is_final(resource)

        return client.poll_resource(path, report_position, deadline)


def describe_queue_position(resource: Json) -> str:
    """Empty unless the trial is waiting for a worker."""
    return f"Position in the queue: {position}" if (position := resource.get("queue_position")) else ""
