"""Splits code into masked tokens that do not depend on names, literal values, comments or formatting.

Each built-in language is one regular expression that runs in linear time on any input: quantifiers are possessive or
bounded, and an unterminated string or comment is still a match. Any other language uses its Pygments lexer first.
"""

import keyword
import re
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from maklum_engine.messages import InputError, Message
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.similarity.lexer_process import mask_texts

IDENTIFIER, LITERAL = 1, 2

type Token = tuple[int, int, int, int]

_DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE_QUOTED = r"'(?:[^'\\\n]|\\.)*+'?"
_TRIPLE_DOUBLE_QUOTED = r'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?'
_TRIPLE_QUOTED = _TRIPLE_DOUBLE_QUOTED + "|" + _TRIPLE_DOUBLE_QUOTED.replace('"', "'")
_NUMBER = r"\.?\d(?:[eE][-+]\d|\w|'(?=\d)|\.(?!\.))*+"
_C_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_OPERATOR = r"[=!]==|[-+*/%&|^<>=!]=|&&|\|\||\+\+|--|->|=>|::|[^\s,;{}\\]"
"""Excludes the punctuation that formatters and style guides add or remove."""
_COMMON_KEYWORDS = "break case continue default do else false for if return switch true while"
_C_TYPES = "char double enum float int long short void"


class _Syntax(NamedTuple):
    ignored_pattern: str
    string_pattern: str
    keywords: str
    modifiers: str
    """Keywords that are dropped, because adding or removing them rarely changes a program."""


_SYNTAXES = {
    "python": _Syntax(
        rf"#[^\n]*+|^[ \t]*+[rR]?(?:{_TRIPLE_QUOTED})|\bfrom[ \t][\w. \t]{{1,200}}?\bimport\b(?:[ \t]*+\([\w\s,]*+\))?"
        r"[^\n;]*+|\bimport\b[^\n;]*+",
        rf"[rRbBfFtTuU]{{0,2}}(?:{_TRIPLE_QUOTED}|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})",
        " ".join(keyword.kwlist),
        "pass",
    ),
    "javascript": _Syntax(
        _C_COMMENT,
        # A slash starts a regular expression only after an operator, which becomes part of the literal.
        rf"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|`(?:[^`\\]|\\.)*+`?|[(,=:]\s*+/(?![/*])(?:[^/\\\n]|\\.){{1,200}}+/\w*+",
        f"{_COMMON_KEYWORDS} await catch class delete extends finally function in instanceof new null of super this "
        "throw try typeof undefined yield",
        "const export let static var",
    ),
    "cpp": _Syntax(
        rf"{_C_COMMENT}|#[ \t]*+(?:include|pragma)[^\n]*+|\bstd\s*+::",
        rf'R"(?P<delimiter>\w{{0,16}})\(.*?(?:\)(?P=delimiter)"|\Z)|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}',
        f"{_COMMON_KEYWORDS} {_C_TYPES} auto bool catch class delete goto namespace new nullptr operator sizeof struct "
        "template this throw try typedef typename union using",
        "const constexpr inline noexcept register signed static unsigned volatile",
    ),
    "rust": _Syntax(
        rf"{_C_COMMENT}|\buse\s[\w\s:,*{{}}]*+",
        r'b?r(?P<delimiter>#{0,16})".*?(?:"(?P=delimiter)|\Z)|b?"(?:[^"\\]|\\.)*+"?'
        r"|b?'(?:[^'\\]|\\.[^'\n]{0,8}+)'",
        "as break const continue else enum false fn for if impl in let loop match mod move ref return self Self static "
        "struct trait true type unsafe where while",
        "mut pub",
    ),
    "java": _Syntax(
        rf"{_C_COMMENT}|\b(?:import|package)\s[\w\s.*]*+",
        rf"{_TRIPLE_DOUBLE_QUOTED}|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}",
        f"{_COMMON_KEYWORDS} {_C_TYPES} boolean byte catch class extends finally implements instanceof interface new "
        "null super this throw throws try",
        "final private protected public static",
    ),
    "go": _Syntax(
        rf"{_C_COMMENT}|\bimport\s*+\([^)]*+\)?|\b(?:import|package)\b[^\n;]*+|:(?==)",
        rf"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|`[^`]*+`?",
        "break case chan continue default defer else fallthrough false for func go goto if interface map nil range "
        "return select struct switch true type",
        "const var",
    ),
}
_MASKED_SYNTAX = _Syntax("(?!)", "(?!)", "", "")
"""For text whose comments and literals a lexer has masked."""
_PLAIN_LEXER = "text"
_FAMILIES = {"c": "cpp", "typescript": "javascript"}
"""Most programs in the first language are valid in the second, or the reverse, so the two are compared."""


def get_language_family(language: str) -> str:
    """Return the name of the lexer with which `language` is tokenized. Only languages of one family are compared."""
    # An operator may have removed the language of a stored version.
    lexer_name = (LANGUAGES[language].lexer or _PLAIN_LEXER) if language in LANGUAGES else language
    return _FAMILIES.get(lexer_name, lexer_name)


def tokenize_texts(texts: Sequence[str], language_family: str) -> Iterator[list[Token]]:
    """Yield the value, reuse distance, start offset and end offset of each token, for each of `texts`.

    The value is IDENTIFIER, LITERAL, or the hash of a keyword or an operator. The reuse distance of an identifier is
    the number of tokens since its previous occurrence, which renaming preserves; it is 0 for all other tokens.
    """
    if language_family in _SYNTAXES:
        yield from (_tokenize_text(text, *_compile_syntax(_SYNTAXES[language_family])) for text in texts)
    elif texts:
        try:
            masked_texts = mask_texts(texts, language_family)
        except subprocess.SubprocessError as error:
            message = Message("The lexer %(name)s failed or timed out on this code.", {"name": language_family})
            raise InputError(message) from error
        pattern = _compile_syntax(_MASKED_SYNTAX)[0]
        for text, keywords in masked_texts:
            yield _tokenize_text(text, pattern, {word: _hash_text(word) for word in keywords})


def _tokenize_text(text: str, pattern: re.Pattern[str], keyword_values: dict[str, int]) -> list[Token]:
    tokens: list[Token] = []
    last_indexes: dict[str, int] = {}
    previous_value, member_operators = 0, (_hash_text("."), _hash_text("->"))
    for match in pattern.finditer(text):
        distance = 0
        match match.lastgroup:
            case "word":
                word = match[0]
                value = keyword_values.get(word, IDENTIFIER)
                # A member can be renamed independently of a variable with the same name.
                if value == IDENTIFIER and previous_value not in member_operators:
                    distance = len(tokens) - last_indexes.get(word, len(tokens))
                    last_indexes[word] = len(tokens)
            case "operator":
                value = _hash_text(match[0])
            case "literal" if previous_value != LITERAL:  # A list of literals is one token.
                value = LITERAL
            case _:
                continue
        if value:
            tokens.append((value, distance, *match.span()))
            previous_value = value
    return tokens


@cache
def _compile_syntax(syntax: _Syntax) -> tuple[re.Pattern[str], dict[str, int]]:
    pattern = (
        rf"(?P<ignored>{syntax.ignored_pattern})|(?P<literal>{syntax.string_pattern}|{_NUMBER})"
        rf"|(?P<word>[\w$\x80-\U0010ffff]++)|(?P<operator>{_OPERATOR})|[ \t]++"
    )
    keyword_values = {word: _hash_text(word) for word in syntax.keywords.split()}
    return re.compile(pattern, re.DOTALL | re.MULTILINE), keyword_values | dict.fromkeys(syntax.modifiers.split(), 0)


@cache
def _hash_text(text: str) -> int:
    return zlib.crc32(text.encode())
