"""Runs the commands of docs/learning.md against a real site."""

import re
import subprocess

from tests.live_site import wait_for_completion
from tests.requirements import ROOT

TUTORIAL = (ROOT / "docs/learning.md").read_text("utf-8")


def read_code_blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL)


def activate_opponents(site):
    """Activate the opponent, and the anchor that gives an upload its first rating."""
    site.run_python(
        "from maklum_arena.bots.services.management import activate_version\n"
        "for name in 'greedy', 'sampan': activate_version(Version.objects.get(bot__name=name))"
    )


def run_tutorial(shell, site, username, replacements):
    """Run each command as a new user, after `replacements`. Return the output and an API client."""
    token = site.add_user(username)
    shell("login", site.url, "--token", token)
    script = "".join(read_code_blocks("sh"))
    for old_text, new_text in replacements.items():
        assert old_text in script
        script = script.replace(old_text, new_text)
    result = subprocess.run(
        ["sh", "-ec", script], cwd=shell.directory, env=shell.environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout, site.create_api_client(token)


def challenge_greedy(api, username, pair_count):
    """Play the user's bot against house:greedy on the site, and return its pair points."""
    (bot,) = api.get("bots", params={"owner": username}).json()["items"]
    (greedy,) = (bot for bot in api.get("bots", params={"owner": "house"}).json()["items"] if bot["name"] == "greedy")
    response = api.post("matches", json={"versions": [bot["playing"], greedy["playing"]], "pairs": pair_count})
    assert response.status_code == 201, response.text
    match = wait_for_completion(api, f"matches/{response.json()['id']}")
    assert [game["ending"] for game in match["games"]] == ["finished"] * 2 * pair_count
    return match["score"][0]
