"""The commands that run a site."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from maklum_platform.cli.terminal import UsageError

DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data",
        file_okay=False,
        metavar="DIR",
        help="The site's data. Default: MAKLUM_DATA, then your data directory.",
    ),
]
HostOption = Annotated[str, typer.Option("--host", help="The listen address; 0.0.0.0 for all interfaces.")]
PortOption = Annotated[int, typer.Option("--port", min=1, max=65535)]
SlotsOption = Annotated[
    int | None, typer.Option("--slots", min=1, max=256, help="Concurrent matches. Default: all cores but one.")
]
# `none` is excluded: a site never runs uploads unsandboxed.
SiteSandboxOption = Annotated[Literal["auto", "docker", "bubblewrap"], typer.Option("--sandbox")]
UsernameArgument = Annotated[str, typer.Argument(metavar="name")]


@contextmanager
def _open_site(data_directory: Path | None, *, migrate: bool = True) -> Iterator[None]:
    """Set up Django for `data_directory`, and convert service and database errors in the block to CLI errors."""
    if sys.platform == "win32":
        raise UsageError("A site does not run natively on Windows. Use WSL, or Docker Compose.")
    from django.db import OperationalError

    from maklum_arena.common.exceptions import ServiceError
    from maklum_platform.server import bootstrap

    try:
        bootstrap.start_django(data_directory)
        if migrate:
            bootstrap.migrate_database()
        yield
    except ServiceError as error:
        raise UsageError(str(error)) from None
    except OperationalError as error:
        raise OSError(f"The database is unavailable: {str(error).splitlines()[0]}") from None


def run_site(
    port: PortOption = 8000,
    host: HostOption = "127.0.0.1",
    data_directory: DataOption = None,
    slot_count: SlotsOption = None,
    sandbox_name: SiteSandboxOption = "auto",
) -> None:
    """Run a whole site: pages, workers and scheduler."""
    with _open_site(data_directory):
        from maklum_platform.server import site

        site.serve_site(host, port, site.SCHEDULER_SPEC, *site.build_worker_specs(slot_count, sandbox_name))


def add_user(
    username: UsernameArgument,
    admin: Annotated[bool, typer.Option("--admin", help="Make it an admin.")] = False,
    data_directory: DataOption = None,
) -> None:
    """Create an account; print a link to set its password, then an API token."""
    with _open_site(data_directory):
        from maklum_arena.accounts.services.management import create_account
        from maklum_arena.accounts.services.tokens import issue_token

        user = create_account(username, admin=admin)
        _print_password_link(user.username)
        print("API token:", issue_token(user, "adduser")[1], sep="\n")


def issue_password_link(username: UsernameArgument, data_directory: DataOption = None) -> None:
    """Print a link with which a user sets a new password."""
    with _open_site(data_directory):
        _print_password_link(username)


def _print_password_link(username: str) -> None:
    from maklum_arena.accounts.services.management import issue_password_path
    from maklum_arena.accounts.services.usernames import find_user
    from maklum_arena.models.constants import HOUSE
    from maklum_platform.server.address import read_last_url

    user = find_user(username)
    if user is None or not user.is_active or user.username == HOUSE:
        raise UsageError(f"There is no active account with the username {username!r}.")
    print(f"Set the password of {user.username} at {read_last_url()}{issue_password_path(user)}")


def serve_web(port: PortOption = 8000, host: HostOption = "127.0.0.1", data_directory: DataOption = None) -> None:
    """Migrate, then serve only the pages and the API."""
    with _open_site(data_directory):
        from maklum_platform.server import site

        site.serve_site(host, port)


def run_workers(
    data_directory: DataOption = None, slot_count: SlotsOption = None, sandbox_name: SiteSandboxOption = "auto"
) -> None:
    """Play matches for a site that runs elsewhere."""
    with _open_site(data_directory, migrate=False):
        from maklum_platform.server import site, supervisor

        supervisor.supervise_processes(site.build_worker_specs(slot_count, sandbox_name))


def run_scheduler(data_directory: DataOption = None) -> None:
    """Run only a site's scheduler."""
    with _open_site(data_directory, migrate=False):
        from maklum_platform.server import site, supervisor

        supervisor.supervise_processes([site.SCHEDULER_SPEC])


def backup_site(path: Annotated[Path, typer.Argument(metavar="file")], data_directory: DataOption = None) -> None:
    """Save a site's database and uploads in one new file. The site may be running."""
    with _open_site(data_directory, migrate=False):
        from maklum_platform.backup import write_backup

        print(f"Saved {write_backup(path)} uploads and the database in {path}.")


def restore_site(
    path: Annotated[Path, typer.Argument(metavar="file", exists=True, dir_okay=False)],
    data_directory: DataOption = None,
) -> None:
    """Load a backup into a new, stopped site."""
    with _open_site(data_directory):
        from maklum_platform.backup import restore_backup

        restore_backup(path)
        print(f"Restored {path}.")
