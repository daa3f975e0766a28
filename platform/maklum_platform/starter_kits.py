"""The starter kits: one small, working bot for each language, and one that is trained."""

from pathlib import Path

from maklum_sandbox.intake import Source, read_path
from maklum_sandbox.kit_files import read_kit_files
from maklum_sandbox.languages import LANGUAGES

KITS_DIRECTORY = Path(__file__).parent / "kits"


def get_kit_directory(name: str) -> Path:
    """`name` is a language or `learning`."""
    return (LANGUAGES[name].kit if name in LANGUAGES else None) or KITS_DIRECTORY / name


def read_kit(name: str) -> Source:
    """Intake excludes the bytecode that an installer adds to a Python kit."""
    return read_path(get_kit_directory(name))


def write_kit(name: str, directory: Path) -> None:
    """Write the kit into `directory`, which is created if missing. Raises FileExistsError rather than overwrite."""
    files = read_kit_files(get_kit_directory(name))
    top_names = dict.fromkeys(path.partition("/")[0] for path in files)
    if existing_names := [item for item in top_names if (directory / item).exists(follow_symlinks=False)]:
        raise FileExistsError(f"{directory} already has {' and '.join(existing_names)}. Choose another directory.")
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(content)
