import shutil
import zipfile

import pytest

from maklum_sandbox.similarity import MAX_CODE_BYTES
from tests.sandbox.similarity.solutions import generate_code


@pytest.fixture
def submissions(tmp_path):
    """A file, a directory and an archive with the same code, and an independent file."""
    (tmp_path / "ann.py").write_text(generate_code(0))
    shutil.copytree(tmp_path / "kit", tmp_path / "ben")
    (tmp_path / "ben/search.py").write_text("\n" * 10 + generate_code(0))
    with zipfile.ZipFile(tmp_path / "cho.zip", "w") as archive:
        archive.writestr("bot.py", generate_code(0, 20) + generate_code(1, 20))
    (tmp_path / "dao.py").write_text(generate_code(2) + "open('executed', 'w')\n")
    return "ann.py", "ben", "cho.zip", "dao.py"


def test_json_ranks_pairs_and_reports_unreadable_submissions(maklum, submissions, tmp_path):
    (tmp_path / "broken.zip").write_bytes(b"PK\x03\x04broken")

    report = maklum.run_json("similarity", "broken.zip", *submissions, "kit", "absent.py", "./ben/")

    assert [pair["paths"] for pair in report["pairs"]] == [["ann.py", "ben"], ["ann.py", "cho.zip"], ["ben", "cho.zip"]]
    assert report["pairs"][0]["score"] == 1
    assert report["pairs"][0]["regions"] == [
        [{"file": "ann.py", "first_line": 1, "last_line": 40}, {"file": "search.py", "first_line": 11, "last_line": 50}]
    ]
    assert report["errors"] == [
        {"path": "broken.zip", "error": "The archive is corrupt or truncated. Recreate it."},
        {"path": "absent.py", "error": "There is no file or directory absent.py."},
    ]
    assert not (tmp_path / "executed").exists()


def test_table_is_limited_and_starter_is_excluded(maklum, submissions):
    result = maklum("similarity", *submissions, "absent.py", "--limit", "1")

    assert result.stdout.splitlines()[1].split()[::2] == ["100%", "ann.py"]
    assert "3, of which 1 are shown" in result.stdout
    assert "Skipped absent.py" in result.stderr
    assert maklum.run_json("similarity", *submissions, "--starter", "ann.py")["pairs"] == []


def test_exclusion_of_most_code_as_common_is_reported(maklum, tmp_path):
    names = [f"{seed}.py" for seed in range(6)]
    for name in names:
        (tmp_path / name).write_text(generate_code("handout", 80) + generate_code(name))

    result = maklum("similarity", *names)

    assert "Pairs that score 10% or more: 0." in result.stdout
    assert "mostly of code common to the class: 6." in result.stderr


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["kit", "kit/"], "two different paths"),
        (["kit", "absent.py"], "two readable submissions"),
        (["kit", "kit/bot.py", "--starter", "absent"], "Invalid --starter absent"),
        (["kit", "kit/bot.py", "--html", "absent/page.html"], "no directory absent"),
    ],
)
def test_invalid_arguments_name_the_cause(maklum, arguments, expected_message):
    assert expected_message in maklum.run_expecting_error("similarity", *arguments)


def test_huge_minified_file_is_truncated_and_displaces_no_other_file(maklum, submissions, tmp_path):
    minified_code = generate_code(3, 1500).replace("\n", ";").encode() + b"'" + b"\xff" * 4 * MAX_CODE_BYTES
    (tmp_path / "ben/a.py").write_bytes(minified_code)
    (tmp_path / "eve.py").write_bytes(minified_code)

    report = maklum.run_json("similarity", "ann.py", "ben", "eve.py", "--html", "page.html")

    assert [pair["paths"] for pair in report["pairs"]] == [["ben", "eve.py"], ["ann.py", "ben"]]
    assert [submission["truncated"] for submission in report["submissions"]] == [False, True, True]
    assert (tmp_path / "page.html").stat().st_size < 50_000


def test_page_shows_code_as_text_and_fits_a_phone(maklum, page, tmp_path):
    markup = f"# </li><script>alert(1)</script><img src=x> {'ก' * 150}\n"
    for name in ("<b>ann.py", "ben.py"):
        (tmp_path / name).write_text(generate_code(0) + markup + generate_code(1), encoding="utf-8")
    maklum("similarity", "<b>ann.py", "ben.py", "--html", "page.html")

    page.goto((tmp_path / "page.html").as_uri())

    assert "100% <b>ann.py and ben.py" in page.inner_text("summary")
    assert page.locator("li").all_text_contents().count(markup.strip()) == 2
    assert page.locator("script, img").count() == 0
    left_box, right_box = (figure.bounding_box() for figure in page.locator("figure").all())
    assert left_box["y"] == right_box["y"]
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_help_does_not_import_the_library(maklum):
    maklum.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    import_log = maklum("--help").stderr
    assert "maklum_platform.cli.options" in import_log
    assert "maklum_sandbox.similarity" not in import_log
    assert "numpy" not in import_log


def test_operator_language_uses_its_lexer_and_excludes_its_kit(maklum, tmp_path):
    kit_text, directory = generate_code("kit"), tmp_path / "languages"
    (directory / "lua").mkdir(parents=True)
    (directory / "lua/bot.lua").write_text(kit_text)
    (directory / "lua.toml").write_text(
        'title = "Lua"\nsuffixes = [".lua"]\nlexer = "lua"\nkit = "lua"\ntools = ["lua"]\n'
        '[run]\ncommand = "lua {entry}"\n'
    )
    maklum.environment["MAKLUM_LANGUAGES"] = str(directory)
    copy = generate_code(0).replace("total", "sum").replace("\n", " --[[ mine ]]\n")
    for name, text in {"ann": generate_code(0), "ben": copy, "cho": generate_code(1)}.items():
        (tmp_path / f"{name}.lua").write_text(kit_text + text)

    report = maklum.run_json("similarity", "ann.lua", "ben.lua", "cho.lua")

    assert [(pair["paths"], pair["score"]) for pair in report["pairs"]] == [(["ann.lua", "ben.lua"], 1)]
