"""Outlines a Java source file. An upload need not be named after its class (`Bot (1).java`)."""

import re
from itertools import islice
from typing import NamedTuple

_TOKENS = re.compile(
    r"""
      //[^\n]* | /\*.*?(?:\*/|\Z) | \"\"\".*?(?:\"\"\"|\Z) | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'?
    | (?P<brace>[{}])
    | \b(?P<public>public)\b
    | \b(?:class|interface|enum|record)\s++(?P<type>[^\s{}<(/\\:]++)
    | \b(?P<main>void\s++main)\b
    """,
    re.VERBOSE | re.DOTALL,
)
_PACKAGE = re.compile(r"^[ \t]*+package[ \t]++(\w[^\s;\0]{0,500}+)[ \t]*+;", re.MULTILINE)
_MAX_TOKENS = 200_000


class JavaOutline(NamedTuple):
    package: str
    types: list[str]
    """The top-level types."""
    public_type: str | None
    main_type: str | None
    """The top-level type that declares `main`."""
    has_main: bool
    """Also true if `main` is outside any type, as Java 25 allows."""

    def get_file_stem(self) -> str:
        """Return the name that javac requires or accepts. Content hashes depend on it."""
        return self.public_type or self.main_type or "Bot"


def parse_java_outline(code: str) -> JavaOutline:
    depth, is_public, has_main = 0, False, False
    types: list[str] = []
    public_type = main_type = None
    for token in islice(_TOKENS.finditer(code), _MAX_TOKENS):
        if token["brace"]:
            depth += 1 if token["brace"] == "{" else -1
            is_public = False
        elif token["main"] and depth <= 1:
            has_main = True
            if depth == 1 and types:
                main_type = types[-1] if types[-1] == public_type else main_type or types[-1]
        elif token["public"]:
            is_public = True
        elif token["type"] and depth == 0 and token["type"].replace("$", "_").isidentifier():
            types.append(token["type"])
            if is_public:
                public_type = public_type or token["type"]
    package = _PACKAGE.search(code)
    return JavaOutline(package[1] if package else "", types, public_type, main_type, has_main)
