"""The site's data directory, and the database file and secret key in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def get_data_directory() -> Path:
    directory = Path(os.environ.get("MAKLUM_DATA") or user_data_path("maklum")).absolute()
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory


def prepare_database_file(directory: Path) -> Path:
    path = directory / "maklum.sqlite3"
    if not path.exists():
        path.touch(0o600)  # An existing directory may be readable by other users.
    return path


def load_secret_key(directory: Path) -> str:
    path = directory / "secret-key"
    if not path.exists():
        # The hard link is atomic, so processes that start concurrently all read the same complete key.
        with tempfile.NamedTemporaryFile("w", dir=directory) as temporary_file, suppress(FileExistsError):
            temporary_file.write(secrets.token_urlsafe(50))
            temporary_file.flush()
            path.hardlink_to(temporary_file.name)
    return path.read_text().strip()
