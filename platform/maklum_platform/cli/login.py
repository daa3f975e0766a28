"""`maklum login`: validates an API token with a site and saves it."""

import re
import sys
from contextlib import closing
from typing import Annotated

import typer

from maklum_platform.cli.terminal import UsageError, print_error, print_output


def log_in_to_site(
    url: Annotated[str, typer.Argument(metavar="url", help="The site's URL, such as http://127.0.0.1:8000.")],
    token: Annotated[str | None, typer.Option("--token", help="Default: prompt, or read standard input.")] = None,
) -> None:
    """Log in to a site with an API token, for submit and status."""
    from maklum_platform.cli.credentials import Credentials, get_credentials_path, save_credentials
    from maklum_platform.cli.site_client import SiteClient

    site_url = _parse_site_url(url)
    token = (_prompt_for_token(site_url) if token is None else token).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(
            f"Invalid token: expected printable ASCII with no spaces. Create one at {site_url}/account/tokens/"
        )
    with closing(SiteClient(Credentials(site_url, token))) as client:
        username = client.fetch_username()
    save_credentials(Credentials(site_url, token))
    print_output(f"Logged in to {site_url} as {username}. The token is stored in {get_credentials_path()}")


def _parse_site_url(url: str) -> str:
    """Return the origin of `url`. Any path is accepted, because users copy the URL of an arbitrary page."""
    import httpx

    try:
        parsed_url = httpx.URL(url.strip())
        if parsed_url.scheme in ("http", "https") and parsed_url.host and (parsed_url.port or 0) < 2**16:
            return f"{parsed_url.scheme}://{parsed_url.netloc.decode()}"
    except httpx.InvalidURL:
        pass
    raise UsageError(f"Invalid site URL {url!r}: expected http://HOST[:PORT] or https://HOST[:PORT].")


def _prompt_for_token(site_url: str) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline()
    print_error(f"Create a token at {site_url}/account/tokens/ and paste it here. It will not be shown.")
    return str(typer.prompt("Token", hide_input=True, err=True))
