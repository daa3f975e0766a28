import ast
import re
import shutil

import pytest
from babel.messages.mofile import read_mo
from django.test import Client
from django.utils.encoding import force_str

from scripts.translations import CATALOGUE_PATH, SOURCE_DIRECTORIES, extract_messages, read_catalogue
from tests.arena.factories import create_client, create_user, upload_bot
from tests.requirements import ROOT, require_dependency
from tests.samples import CRASHING, PASSWORD

FAILURE_HINT = "Run `python -m scripts.translations`, write the Thai, and run it again."
TEMPLATES = sorted((ROOT / "arena/maklum_arena/templates").rglob("*.html"))
MESSAGE_CALL = re.compile(r"""(_|n?p?gettext\w*|Message)\(['"]""")
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[.\d]*[sdgf]")
# The parts of a template that need no translation: translated blocks, tags, code and markup.
NOT_PROSE = re.compile(
    r"{% blocktranslate.*?{% endblocktranslate %}|{%.*?%}|{{.*?}}|{#.*?#}|<(pre|code|kbd|script|style)\b.*?</\1>|&\w+;",
    re.DOTALL,
)
VISIBLE_ATTRIBUTE = re.compile(r'\b(?:aria-label|title|alt|placeholder)="([^"]*)"')
UNTRANSLATED_WORDS = {"API", "SHA"}


def get_last_form(text):
    return text if isinstance(text, str) else text[-1]


def get_translations(catalogue):
    """Map context and source text to the translation. `read_mo` returns a context as bytes."""
    return {
        (force_str(message.context or ""), get_last_form(message.id)): get_last_form(message.string)
        for message in catalogue
        if message.id and not message.fuzzy
    }


def test_every_message_has_thai_with_the_same_placeholders(tmp_path):
    require_dependency(shutil.which("xgettext"), "GNU gettext")
    extract_messages(tmp_path / "django.po")
    catalogue = read_catalogue(tmp_path / "django.po")
    invalid_ids = []
    for message in filter(lambda message: message.id, catalogue):
        thai = "" if message.fuzzy else get_last_form(message.string)
        if not re.search("[ก-๙]", thai) or set(PLACEHOLDER.findall(thai)) != set(
            PLACEHOLDER.findall(get_last_form(message.id))
        ):
            invalid_ids.append(message.id)

    assert invalid_ids == [], FAILURE_HINT
    # Also fails if the extraction finds too little.
    assert get_translations(catalogue) == get_translations(read_catalogue(CATALOGUE_PATH)), FAILURE_HINT


def test_compiled_catalogue_matches_source_catalogue():
    with CATALOGUE_PATH.with_suffix(".mo").open("rb") as file:
        assert get_translations(read_mo(file)) == get_translations(read_catalogue(CATALOGUE_PATH)), FAILURE_HINT


def test_no_message_is_inside_an_f_string():
    """xgettext 0.21 skips f-strings, so such a message would silently stay in English."""
    locations = [
        f"{path}:{call.lineno}"
        for directory in SOURCE_DIRECTORIES
        for path in (ROOT / directory).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.JoinedStr | ast.TemplateStr)
        for call in ast.walk(node)
        if isinstance(call, ast.Call) and MESSAGE_CALL.match(ast.unparse(call))
    ]

    assert locations == []


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_template_has_no_untranslated_text(template):
    markup = NOT_PROSE.sub(" ", template.read_text())
    visible_text = " ".join(
        [*VISIBLE_ATTRIBUTE.findall(markup), re.sub(r"""<[^>]*>|[\w-]+=("[^"]*"|'[^']*')""", " ", markup)]
    )

    assert set(re.findall(r"[A-Za-z]{2,}", visible_text)) <= UNTRANSLATED_WORDS


def test_stored_diagnosis_is_rendered_in_active_language(run_pending_jobs):
    author = create_user()
    version = upload_bot(author, code=CRASHING)
    run_pending_jobs()
    client = create_client(author)

    assert "The bot exited with status 1" in client.get(version.get_absolute_url()).text
    client.post("/language/", {"language": "th"})
    assert "บอทปิดตัวด้วยสถานะ 1" in client.get(version.get_absolute_url()).text


def test_third_party_form_messages_are_translated(site):
    anonymous, admin = Client(), create_client(create_user("ผู้ดูแล", admin=True))
    weak, differing = {"password1": "123456", "password2": "123456"}, {"password1": PASSWORD, "password2": "อื่น"}
    numbers = {"pairs": 999, "swiss_rounds": 0, "entries_per_user": "ก", "deadline": "ก", "format": "ก"}
    submissions = [
        (anonymous, "/accounts/signup/", {"username": "ผู้ดูแล", **weak}),
        (anonymous, "/accounts/signup/", {"username": "ก" * 200, **differing}),
        *[(anonymous, "/accounts/login/", {"login": "ใคร", "password": "ผิด"})] * 6,
        (admin, "/accounts/password/", {"oldpassword": "ผิด", **differing}),
        (admin, "/upload/", {"name": "ก" * 50}),
        (admin, "/tournaments/new/", numbers),
    ]
    english_lines = set()
    for client, path, form in submissions:
        html = client.post(path, form, headers={"Accept-Language": "th"}).text
        assert "errorlist" in html
        visible_text = "\n".join([*VISIBLE_ATTRIBUTE.findall(html), re.sub(r"<option.*?</option>|<[^>]*>", "\n", html)])
        english_lines |= {
            line.strip() for line in visible_text.splitlines() if re.fullmatch(r"\s*[A-Z][a-z]+[ -~’“”]*", line)
        }

    assert sorted(english_lines) == ["English"]
