"""The authoring workflow and the documentation's code blocks, run against a real `maklum up`."""

import re
import subprocess

import pytest

from tests.requirements import ROOT


@pytest.fixture(scope="module")
def live_site(live_site):
    """Reactivate one fast house bot, so that uploads have an opponent to be rated against."""
    live_site.run_python(
        "from maklum_arena.bots.services.management import activate_version\n"
        "activate_version(Version.objects.get(bot__name='sampan'))"
    )
    return live_site


def read_code_blocks(page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_commands_create_submit_rate_and_privately_test_a_bot(maklum, live_site):
    assert "does not accept this token" in maklum.run_expecting_error(
        "login", live_site.url, "--token", "wrong", status=1
    )
    assert "as มานี" in maklum("login", live_site.url, "--token", live_site.add_user("มานี")).stdout
    assert "no bots" in maklum("status").stdout

    maklum("new", "เสือ #1")
    maklum("check", "เสือ #1")
    maklum.write_bot("weak.py", "return position.legal_pits()[0]")
    assert maklum.run_json("compare", "เสือ #1", "weak.py", "--seed", "1")["verdict"] == "better"

    first_version = maklum.run_json("submit", "weak.py", "--name", "เสือ #1")
    assert (first_version["bot"], first_version["number"], first_version["status"], first_version["created"]) == (
        "เสือ #1",
        1,
        "ready",
        True,
    )
    assert first_version["ratings"][0]["pairs"] > 0

    maklum.write_bot("broken.py", "return 1 // 0")
    assert "ZeroDivisionError" in maklum("submit", "broken.py", "--name", "เสือ #1", status=1).stdout
    output = maklum("status").stdout
    assert "v2 failed its trial; an earlier version is playing" in output
    assert re.search(r"\d+ ± \d+ Elo", output)

    tested_version = maklum.run_json("submit", "เสือ #1", "--test")
    assert (tested_version["number"], tested_version["comparison"]["verdict"], tested_version["ratings"]) == (
        3,
        "better",
        [],
    )
    assert maklum.run_json("status")["bots"][0]["playing"] == first_version["id"]

    assert "already เสือ #1 v3" in maklum("submit", "เสือ #1", "--wait", "0").stdout
    assert maklum.run_json("status")["bots"][0]["playing"] == tested_version["id"]


def test_tutorial_code_blocks_run_unmodified(maklum, live_site):
    token = live_site.add_user("learner")
    output = ""
    for language, code in read_code_blocks("tutorial.md"):
        if language == "python":
            (maklum.directory / "tiger/bot.py").write_text(code, "utf-8")
            continue
        script = code.replace("http://127.0.0.1:8000", live_site.url).replace("YOUR_TOKEN", token)
        result = subprocess.run(
            ["sh", "-ec", script], cwd=maklum.directory, env=maklum.environment, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0, result.stdout + result.stderr
        output += result.stdout
    assert (maklum.directory / "match.html").exists()
    assert "tiger is better than tiger-old" in output
    assert re.search(r"chose pit \d in \d+ ms: \d+ choices ahead", output)
    assert re.search(r"tiger: v2 is playing\n  \w+: -?\d+ ± \d+ Elo", output)


def test_library_example_passes_check(maklum):
    ((_, code),) = read_code_blocks("bots.md")
    (maklum.directory / "example.py").write_text(code)
    assert maklum.run_json("check", "example.py")["status"] == "ready"
