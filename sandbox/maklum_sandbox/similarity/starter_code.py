"""The k-grams of code that every author is given: each version of the starter kits, and a course's starter code."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from maklum_sandbox.intake import read_path
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.similarity.code_files import Code, read_code
from maklum_sandbox.similarity.fingerprints import Hashes, hash_all_kgrams
from maklum_sandbox.similarity.tokenizer import get_language_family

KIT_ARCHIVE_PATH = Path(__file__).with_name("kit_archive.json")
"""The text of each published file, by language. `python -m scripts.archive_kits` appends to it."""


def hash_starter_code(language_family: str, starters: Iterable[Code]) -> Hashes:
    texts = [text for starter in starters for text in starter.files.values()]
    return np.union1d(hash_kits(language_family), hash_all_kgrams(texts, language_family))


@cache
def hash_kits(language_family: str) -> Hashes:
    archive = json.loads(KIT_ARCHIVE_PATH.read_bytes())
    texts = [
        text for language in archive if get_language_family(language) == language_family for text in archive[language]
    ]
    for language in LANGUAGES.values():  # An operator's kit is not in the archive.
        if language.kit and get_language_family(language.name) == language_family:
            texts.extend(read_code(read_path(language.kit)).files.values())
    return hash_all_kgrams(texts, language_family)
