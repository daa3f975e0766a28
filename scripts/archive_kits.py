"""Appends published code to the archive that copy detection excludes: `python -m scripts.archive_kits [DIRECTORY]`.

That is the starter kits, the Python bot library and the Python examples in the docs. DIRECTORY is a checkout, by
default this one. Nothing is removed, because authors keep the kit that they started from.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from maklum_sandbox.intake import read_path
from maklum_sandbox.python_kit import read_kit_sources
from maklum_sandbox.similarity import read_code
from maklum_sandbox.similarity.starter_code import KIT_ARCHIVE_PATH

ROOT = Path(__file__).parent.parent


def read_published_code(root: Path) -> Iterator[tuple[str, str]]:
    """Yield the language and the text of each file or example in the checkout at `root`."""
    for kit in sorted((root / "platform/maklum_platform/kits").glob("[!_]*/")):
        code = read_code(read_path(kit))
        for text in code.files.values():
            yield code.language, text
    for name in read_kit_sources():
        if (path := root / "engine" / name).exists():
            yield "python", path.read_text(encoding="utf-8")
    for name in ("tutorial.md", "bots.md", "learning.md"):
        for text in re.findall(r"```python\n(.*?)```", (root / "docs" / name).read_text(encoding="utf-8"), re.DOTALL):
            yield "python", text


def main(root: Path = ROOT) -> None:
    archive = json.loads(KIT_ARCHIVE_PATH.read_bytes())
    for language, text in read_published_code(root):
        if text not in archive.setdefault(language, []):
            archive[language].append(text)
    KIT_ARCHIVE_PATH.write_text(json.dumps(archive, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
