"""Command output and errors. Reports go to standard output; progress and errors go to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

import typer

_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PROGRESS_DELAY_SECONDS = 0.3

type ProgressCallback = Callable[[float | None, str], None]
"""Takes the completed fraction, or None if it is unknown, and a description."""


class CommandError(typer.TyperException):
    """The arguments are valid, but the operation failed. The exit status is 1."""


class UsageError(typer.TyperException):
    """An argument or option is invalid."""

    exit_code = 2


def escape_control_characters(text: str) -> str:
    """Prevent terminal escape sequences in untrusted `text`, such as logs and user names."""
    return _CONTROL_CHARACTER_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def print_output(text: str = "") -> None:
    print(escape_control_characters(text), flush=True)


def print_error(text: str) -> None:
    print(escape_control_characters(text), file=sys.stderr, flush=True)


def print_json(report: object) -> None:
    print(json.dumps(report), flush=True)


def print_table(
    rows: Sequence[Sequence[object]], *, right_aligned: Sequence[int] = (), min_widths: Sequence[int] = ()
) -> None:
    """Print `rows` as plain text, never wrapped or truncated. `right_aligned` lists column indexes."""
    # Not rich.table: it imports rich.console, which would add about 20 ms to every `maklum play`.
    from rich.cells import cell_len

    lines: list[tuple[str, ...]] = []
    for row in rows:
        cell_lines = (escape_control_characters(str(cell)).expandtabs().split("\n") for cell in row)
        lines += zip_longest(*cell_lines, fillvalue="")
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    widths = [max(pair) for pair in zip_longest(widths, min_widths, fillvalue=0)]
    for line in lines:
        padded_cells = []
        for index, cell in enumerate(line):
            padding = " " * (widths[index] - cell_len(cell))
            padded_cells.append(padding + cell if index in right_aligned else cell + padding)
        print_output("  ".join(padded_cells).rstrip())


@contextmanager
def show_progress(text: str) -> Iterator[ProgressCallback]:
    """Show a progress bar if stderr is a terminal. It is delayed, so a short operation does not import rich."""
    latest_progress: tuple[float | None, str] = None, text

    def update_progress(fraction: float | None, text: str) -> None:
        nonlocal latest_progress
        latest_progress = fraction, text

    if not sys.stderr.isatty():
        yield update_progress
        return

    import threading

    finished = threading.Event()

    def render_progress() -> None:
        if finished.wait(_PROGRESS_DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            while not finished.is_set():
                fraction, text = latest_progress
                total = None if fraction is None else 1
                bar.update(
                    task, total=total, completed=fraction, description=escape_control_characters(text), refresh=True
                )
                finished.wait(0.1)

    render_thread = threading.Thread(target=render_progress)
    render_thread.start()
    try:
        yield update_progress
    finally:
        finished.set()
        render_thread.join()
