import pytest

from maklum_engine.messages import InputError
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.similarity import lexer_process
from maklum_sandbox.similarity.tokenizer import get_language_family, tokenize_texts


def list_values(text, language):
    return [token[:2] for token in next(tokenize_texts([text], get_language_family(language)))]


@pytest.mark.parametrize(
    ("language", "text", "equivalent_text"),
    [
        ("python", 'def f(a):\n  """It\'s\n  text."""\n  return a + f"#{a}"  # "', "def ก(max,): return max+1e-3"),
        ("python", "from a import (b,\n c)\nimport d\nx = [1, 2, '3']", "y = [0]"),
        ("python", "self.depth = depth", "self.depth = plies"),
        ("javascript", "const a = b.split(/[\"'`]/g); c = `//\n${d}`;", "let x = y.split(/ /)\nz = ''"),
        ("c", "#include <a.h>\nif (a) { b = '\"'; } // c", "if(x)y=1;/* \n */"),
        ("cpp", 'std::string a = R"x(")x"; b = 1\'000;', 'string x = "\\""; y = 2;'),
        ("rust", "use a::{b, c};\nfn f<'a>(x: &'a u8) { g(r#\"\"\"#) + '\\'' }", "pub fn h<'b>(y:&'b i8){k(1)+2}"),
        ("java", 'import a.*;\nfinal String a = """\n"// """ + b;', 'String x = "" + y;'),
        ("go", 'package main\nimport (\n"a"\n)\nvar a = b(`//\n"`) // c', "x := y('x')"),
        ("typescript", "const a: number = b(`${c}`);", "let x: Seat = y('')"),
        ("lua", "local a = b('--') --[[ c\nd ]] return a -- e", "local x=y(1)\nreturn x"),
    ],
)
def test_equivalent_code_has_equal_tokens(language, text, equivalent_text):
    assert list_values(text, language) == list_values(equivalent_text, language) != []


@pytest.mark.parametrize("other_text", ["while a < b + a", "if a < b - a", "if a < b + b", "if a < 1 + a"])
def test_keywords_operators_and_identifier_reuse_are_not_masked(other_text):
    assert list_values("if a < b + a", "python") != list_values(other_text, "python")


@pytest.mark.parametrize("language", [language for language in LANGUAGES if language != "c"])
def test_repeated_unterminated_constructs_are_tokenized(language):
    for fragment in ["/* ", '"""\\', "`\\", 'R"( ', 'r#" ', " ", "\n", "use ", "import ("]:
        text = "a = " + fragment * 1000
        assert list_values(text, language)[0] == list_values("a", language)[0]


def test_pygments_lexer_preserves_keywords_and_offsets():
    texts = ["-- ก\r\nwhile a do end", "if a then end"]

    first_tokens, second_tokens = tokenize_texts(texts, "lua")

    assert [texts[0][start:end] for *_, start, end in first_tokens] == ["while", "a", "do", "end"]
    is_equal = [first[0] == second[0] for first, second in zip(first_tokens, second_tokens, strict=True)]
    assert is_equal == [False, True, False, True]


def test_pygments_lexer_is_stopped_at_its_timeout(monkeypatch):
    monkeypatch.setattr(lexer_process, "TIMEOUT_SECONDS", 0.001)
    with pytest.raises(InputError, match="lexer lua failed or timed out"):
        list_values("return 1", "lua")
