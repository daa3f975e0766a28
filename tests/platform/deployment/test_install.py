"""The built wheel works outside the source checkout, and so does the wheel that its site serves to authors."""

import os
import re
import shutil
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from tests.live_site import LiveSite, upload_and_wait, wait_until
from tests.requirements import ROOT, require_dependency


@pytest.fixture(scope="module")
def uv():
    return require_dependency(shutil.which("uv", path=f"{os.environ['PATH']}:{ROOT}/.tools/bin"), "uv")


@pytest.fixture(scope="module")
def installed_site(uv, tmp_path_factory, working_sandbox):
    tmp_path = tmp_path_factory.mktemp("install")
    environment, constraints_path = tmp_path / "environment", tmp_path / "constraints.txt"
    for arguments in (
        ["build", "--out-dir", tmp_path],
        ["export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "--output-file", constraints_path],
        ["venv", "--python", sys.executable, environment],
    ):
        subprocess.run([uv, "--quiet", *arguments], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run(
        [uv, "--quiet", "pip", "install", "--python", environment, "--constraint", constraints_path, wheel], check=True
    )

    with LiveSite(tmp_path, "--sandbox", "bubblewrap", command=environment / "bin/maklum") as site:
        yield site


def test_installed_wheel_serves_thai_pages_and_rates_starter_kit(installed_site):
    site = installed_site
    api = site.create_api_client(site.add_user("author"))
    version = upload_and_wait(api, "kit", httpx.get(f"{site.url}/kits/python.zip").content, "kit.zip")
    wait_until(lambda: api.get(f"versions/{version['id']}").json()["ratings"])
    trial_url = f"{site.url}/matches/{api.get('matches', params={'version': version['id']}).json()['items'][-1]['id']}/"

    assert version["status"] == "ready"
    assert "หมากหลุม" in httpx.get(trial_url, headers={"Accept-Language": "th"}).text
    assert httpx.get(f"{site.url}/static/maklum/site.css").status_code == 200


def test_author_wheel_plays_and_submits_without_django(installed_site, uv, tmp_path, page):
    site, environment = installed_site, tmp_path / "environment"
    (wheel_url,) = re.findall(r"uv tool install (\S+)", httpx.get(f"{site.url}/write/").text)
    subprocess.run([uv, "--quiet", "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([uv, "--quiet", "pip", "install", "--python", environment, wheel_url], check=True)
    variables = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path)}

    def run_program(name, *arguments, expected_status=0, standard_input=None):
        command = [environment / "bin" / name, *arguments]
        result = subprocess.run(
            command, cwd=tmp_path, env=variables, input=standard_input, capture_output=True, text=True
        )
        assert result.returncode == expected_status, result.stderr
        return result.stdout + result.stderr

    assert "No module named 'django'" in run_program("python", "-c", "import django", expected_status=1)
    run_program("maklum", "new", "mybot")
    run_program("maklum", "play", "mybot", "house:random", "--pairs", "1", "--html", "match.html")
    page.goto((tmp_path / "match.html").as_uri())
    expect(page.locator("h1")).to_contain_text("house:random")
    expect(page.locator("#game-menu option")).to_have_count(2)
    run_program("maklum", "login", site.url, standard_input=site.add_user("remote"))
    run_program("maklum", "submit", "mybot")
    (bot,) = site.create_api_client().get("bots", params={"owner": "remote"}).json()["items"]
    assert (bot["name"], bot["latest"]["status"]) == ("mybot", "ready")
    assert "needs the server's packages" in run_program("maklum", "up", expected_status=1)

    subprocess.run([uv, "--quiet", "pip", "uninstall", "--python", environment, "numba"], check=True)
    output = run_program("maklum", "play", "mybot", "house:barge", expected_status=1)
    assert output.startswith("Error: house:barge and house:naga need numba")
