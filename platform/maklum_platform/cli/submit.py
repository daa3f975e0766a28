"""`maklum submit`: uploads a bot, and waits for its trial result and its first rating or its private test."""

import re
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from maklum_engine.record import Json
from maklum_platform.cli import options
from maklum_platform.cli.queue_progress import describe_queue_position, poll_queued_resource
from maklum_platform.cli.status import describe_ladder_problem, format_rating
from maklum_platform.cli.submit_assignment import submit_to_assignment
from maklum_platform.cli.terminal import UsageError, print_error, print_json, print_output, show_progress

if TYPE_CHECKING:
    from maklum_platform.cli.site_client import SiteClient


def submit_bot(
    bot: Annotated[Path, typer.Argument(metavar="bot", help="A source file, a directory or an archive.")],
    name: Annotated[str | None, typer.Option("--name", help="Its name on the site. By default, BOT's own.")] = None,
    hold: Annotated[bool, typer.Option("--hold", help="Keep this version off the ladders.")] = False,
    test: Annotated[bool, typer.Option("--test", help="Hold it, and test it against the one playing.")] = False,
    assignment_id: Annotated[
        int | None, typer.Option("--assignment", metavar="ID", min=1, help="Upload it in the course, and submit it.")
    ] = None,
    timeout_seconds: Annotated[
        int, typer.Option("--wait", min=0, help="Seconds to wait for the trial and the rating.")
    ] = 300,
    as_json: options.JsonOption = False,
) -> None:
    """Upload a bot, and wait for its trial result and first rating."""
    from maklum_platform.cli.credentials import load_credentials
    from maklum_platform.cli.site_client import SiteClient
    from maklum_sandbox.intake import read_path

    if test and assignment_id:
        raise UsageError("--test cannot be combined with --assignment. Test first, then submit.")
    print_report = (lambda _: None) if as_json else print_output
    archive = read_path(bot).build_zip()
    name = name or derive_bot_name(bot)
    hold |= test
    comparison = None
    with closing(SiteClient(load_credentials())) as client:
        if assignment_id:
            is_accepted = submit_to_assignment(
                client, assignment_id, name, archive, hold=hold, timeout_seconds=timeout_seconds, as_json=as_json
            )
            raise typer.Exit(0 if is_accepted else 1)
        with show_progress("Uploading"):
            status, version = client.send_request(
                "POST",
                f"bots/{quote(name, safe='')}/versions",
                files={"file": ("bot.zip", archive)},
                data={"hold": str(hold).lower()},
            )
        created = status == 201
        title = f"{version['bot']} v{version['number']}"
        print_report(f"Uploaded {title}." if created else f"These files are already {title}.")

        path, deadline = f"versions/{version['id']}", time.monotonic() + timeout_seconds
        version = poll_queued_resource(client, path, _has_trial_result, deadline, "Waiting for the trial")
        print_report(_describe_trial_result(version))

        if version["status"] == "ready" and test:
            comparison = _run_comparison(client, version)
            print_report(comparison["sentence"])
        elif version["status"] == "ready" and not hold and not version["playing"]:
            print_report("It is not playing on the ladders: see `maklum status`.")
        elif version["status"] == "ready" and not hold:
            with show_progress("Waiting for the first rating"):
                version = client.poll_resource(path, _has_first_rating, deadline)
            print_report(
                "\n".join(map(format_rating, version["ratings"])) or "It has no rating yet: see `maklum status`."
            )
        if version["status"] == "ready" and version["held"]:
            print_report("It is held back. To put it on the ladders, submit it again with no --hold or --test.")
        print_report(version["url"])

    if as_json:
        print_json({**version, "created": created, "comparison": comparison})
    if version["status"] != "ready":
        raise typer.Exit(1)


def derive_bot_name(bot: Path) -> str:
    """`tiger`, `tiger.zip`, `tiger.py` and `tiger/bot.py` are all the bot `tiger`."""
    path = bot.resolve()
    if path.is_dir():
        return path.name
    stem = re.sub(r"\.tar$", "", path.stem, flags=re.IGNORECASE)
    return path.parent.name or stem if stem.lower() in ("bot", "main") else stem


def _has_trial_result(version: Json) -> bool:
    return all(item["status"] != "pending" for item in [version, *version.get("ladders", ())])


def _has_first_rating(version: Json) -> bool:
    """Also true if no rating will come, because the version plays on no ladder."""
    has_no_ladder = "ladders" in version and all(state["status"] != "playing" for state in version["ladders"])
    return bool(version["ratings"]) or has_no_ladder


def _describe_trial_result(version: Json) -> str:
    match version["status"]:
        case "ready":
            problems = filter(None, map(describe_ladder_problem, version.get("ladders", ())))
            return "\n".join(["It passed the trial.", *problems])
        case "failed":
            return f"It failed the trial.\n{version['diagnosis'].rstrip()}"
    details = version.get("delay") or describe_queue_position(version)
    return f"It is still waiting for its trial: see `maklum status`.\n{details}".rstrip()


def _run_comparison(client: SiteClient, version: Json) -> Json:
    _, created_comparison = client.send_request("POST", "comparisons", json={"version": version["id"]})
    print_error(f"The test continues if this command exits. To watch or stop it: {created_comparison['url']}")
    with show_progress("Testing it against the version that is playing") as update_progress:

        def has_ended(comparison: Json) -> bool:
            update_progress(comparison["progress"], comparison["sentence"])
            return bool(comparison["status"] != "running")

        return client.poll_resource(f"comparisons/{created_comparison['id']}", has_ended)
