"""`maklum images`: builds the Docker images that bots run in."""

from collections import deque
from typing import Annotated

import typer

from maklum_platform.cli import options
from maklum_platform.cli.terminal import CommandError, print_error, print_output, show_progress
from maklum_sandbox.languages import LANGUAGES

_LOG_TAIL_LINE_COUNT = 15


def build_bot_images(
    languages: Annotated[list[str] | None, typer.Argument(metavar="languages", help="All by default.")] = None,
    base_image: Annotated[
        str | None, typer.Option("--base-image", help="A Debian image with Python to build on.")
    ] = None,
    network: Annotated[str | None, typer.Option("--network", help="The Docker network for the build.")] = None,
) -> None:
    """Build the Docker images that bots run in."""
    from maklum_sandbox.images import build_images
    from maklum_sandbox.sandbox import SandboxUnavailable

    log_tail: deque[str] = deque(maxlen=_LOG_TAIL_LINE_COUNT)
    for language in [*map(options.parse_language, languages or LANGUAGES)]:
        log_tail.clear()
        print_error(f"Building the image for {language}.")
        try:
            with show_progress("Starting") as update_progress:

                def handle_log_line(line: str) -> None:
                    log_tail.append(line)
                    update_progress(None, line[:70])

                build_images([language], base_image, handle_log_line, network)
        except SandboxUnavailable as error:
            for line in log_tail:
                print_error(line)
            raise CommandError(str(error)) from None
    print_output("The images are ready. Test them with: maklum doctor --sandbox docker")
