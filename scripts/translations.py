"""Updates the Thai catalogue from the source code, and compiles it: `python -m scripts.translations`.

Requires GNU gettext. The compiled file is committed, so that a site runs with no build step.
"""

import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po
from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import compilemessages, makemessages

ROOT = Path(__file__).parent.parent
CATALOGUE_PATH = ROOT / "arena/maklum_arena/locale/th/LC_MESSAGES/django.po"
SOURCE_DIRECTORIES = "arena", "engine", "sandbox"


class _MakeMessages(makemessages.Command):
    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=Message"]
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]
    # Sorted by text, so that moving code does not change the catalogue.
    msgattrib_options = [*makemessages.Command.msgattrib_options, "--sort-output"]


def extract_messages(output_path: Path) -> None:
    """Write the committed catalogue to `output_path`, with new messages added and unused ones removed."""
    # makemessages scans the working directory and writes temporary files beside the templates, so it gets a copy.
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        for name in SOURCE_DIRECTORIES:
            shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("__pycache__", "locale", "static"))
        working_copy = Path("locale/th/LC_MESSAGES/django.po")
        working_copy.parent.mkdir(parents=True)
        shutil.copyfile(CATALOGUE_PATH, working_copy)
        call_command(_MakeMessages(), locale=["th"], no_location=True, no_obsolete=True, no_wrap=True, verbosity=0)
        text = working_copy.read_text(encoding="utf-8")
    output_path.write_text(re.sub(r'(?m)^"(POT-Creation|PO-Revision)-Date: .*\n', "", text), encoding="utf-8")


def compile_catalogue() -> None:
    # compilemessages skips a catalogue whose compiled file is newer, whatever its content.
    CATALOGUE_PATH.touch()
    with chdir(CATALOGUE_PATH.parents[3]):
        call_command(compilemessages.Command(), locale=["th"], verbosity=0)


def read_catalogue(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, locale="th")


if __name__ == "__main__":
    settings.configure()
    extract_messages(CATALOGUE_PATH)
    compile_catalogue()
    missing_count = sum(not message.string or not all(message.string) for message in read_catalogue(CATALOGUE_PATH))
    print(missing_count, "messages need Thai in", CATALOGUE_PATH)
