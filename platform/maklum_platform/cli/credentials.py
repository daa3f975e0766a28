"""The login file: the site's URL and the API token, readable only by its owner."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkstemp

from platformdirs import user_config_path

from maklum_platform.cli.terminal import UsageError


@dataclass(frozen=True)
class Credentials:
    """The URL is stored with the token, so that the token is never sent to another site."""

    site_url: str
    token: str = field(repr=False)


def get_credentials_path() -> Path:
    return Path(os.environ.get("MAKLUM_LOGIN") or user_config_path("maklum", appauthor=False) / "login.json")


def save_credentials(credentials: Credentials) -> None:
    path = get_credentials_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary_path = mkstemp(dir=path.parent)  # Created with mode 0600.
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        json.dump({"site": credentials.site_url, "token": credentials.token}, file)
    Path(temporary_path).replace(path)


def load_credentials() -> Credentials:
    path = get_credentials_path()
    try:
        data = json.loads(path.read_bytes())
        return Credentials(data["site"], data["token"])
    except FileNotFoundError:
        raise UsageError("You are not logged in. Run `maklum login URL` first.") from None
    except ValueError, TypeError, KeyError:
        raise UsageError(f"{path} is corrupt. Run `maklum login URL` again.") from None
