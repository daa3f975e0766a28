"""Masks comments and literals with a Pygments lexer, in a child process: a lexer can backtrack exponentially."""

import json
import subprocess
import sys
from collections.abc import Sequence

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Literal, Operator

TIMEOUT_SECONDS = 20


def mask_texts(texts: Sequence[str], lexer_name: str) -> list[tuple[str, list[str]]]:
    """Return each of `texts` with spaces for comments and zeros for literals, and its keywords.

    Offsets are preserved. Raise a SubprocessError if the lexer fails or exceeds TIMEOUT_SECONDS.
    """
    command = [sys.executable, "-P", __file__, lexer_name]
    process = subprocess.run(
        command, input=json.dumps(texts).encode(), capture_output=True, timeout=TIMEOUT_SECONDS, check=True
    )
    return [(text, keywords) for text, keywords in json.loads(process.stdout)]


def _mask_text(text: str, lexer_name: str) -> tuple[str, list[str]]:
    characters, keywords = list(text + "\n"), set()
    # Many lexers end a line comment only at a newline.
    for offset, token_type, value in get_lexer_by_name(lexer_name).get_tokens_unprocessed(text + "\n"):
        categories = token_type.split()  # The type and its ancestors.
        if Comment in categories or Literal in categories:
            characters[offset : offset + len(value)] = (" " if Comment in categories else "0") * len(value)
        elif Keyword in categories or Operator.Word in categories:
            keywords.update(value.split())
    return "".join(characters[: len(text)]), sorted(keywords)


if __name__ == "__main__":
    import resource

    # The parent enforces the timeout, unless it is killed first.
    resource.setrlimit(resource.RLIMIT_CPU, (TIMEOUT_SECONDS, TIMEOUT_SECONDS))
    json.dump([_mask_text(text, sys.argv[1]) for text in json.load(sys.stdin)], sys.stdout)
