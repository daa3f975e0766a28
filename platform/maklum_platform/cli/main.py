"""The `maklum` command. All its modules load at each start, so slow imports are inside functions."""

import gc
import io
import sys
from collections.abc import Callable

import typer

from maklum_engine.messages import InputError
from maklum_engine.referee.player import PlatformFault
from maklum_platform.cli import (
    ask,
    check,
    compare,
    doctor,
    images,
    league,
    login,
    new,
    play,
    similarity,
    site,
    status,
    submit,
    verify,
)
from maklum_platform.cli.missing_modules import describe_missing_module
from maklum_platform.cli.terminal import UsageError, print_error

# Importing rich to format the help would take longer than the rest of the startup.
app = typer.Typer(
    help="Write, test and submit bots that play Mak Lum, and run a site where they compete.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "new": new.create_bot,
    "check": check.check_bot,
    "play": play.play_bots,
    "compare": compare.compare_bots,
    "league": league.rate_bots,
    "ask": ask.probe_bot,
    "login": login.log_in_to_site,
    "submit": submit.submit_bot,
    "status": status.show_status,
    "verify": verify.verify_record,
    "similarity": similarity.rank_similar_submissions,
    "doctor": doctor.check_host,
    "images": images.build_bot_images,
    "up": site.run_site,
    "adduser": site.add_user,
    "password": site.issue_password_link,
    "backup": site.backup_site,
    "restore": site.restore_site,
    "web": site.serve_web,
    "worker": site.run_workers,
    "scheduler": site.run_scheduler,
}
for name, command in COMMANDS.items():
    app.command(name)(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="maklum", standalone_mode=False))
    except typer.TyperException as error:
        print_error(f"Error: {error.format_message()}")
        sys.exit(error.exit_code)
    except InputError as error:
        print_error(f"Error: {error}")
        sys.exit(UsageError.exit_code)
    except (PlatformFault, OSError) as error:
        print_error(f"Error: {error}")
        sys.exit(1)
    except ModuleNotFoundError as error:
        print_error(f"Error: {describe_missing_module(error)}")
        sys.exit(1)
    except typer.Abort:
        sys.exit(130)
    finally:
        gc.freeze()  # Skips the garbage collections over all loaded modules at interpreter exit.
