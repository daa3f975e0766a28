import httpx
import pytest

from maklum_sandbox.languages import LANGUAGES
from tests.live_site import LiveSite, upload_and_wait, wait_for_completion, wait_until
from tests.requirements import require_dependency


@pytest.mark.parametrize("sandbox", ["bubblewrap", "docker"])
def test_every_downloaded_kit_builds_and_beats_random_bot(sandbox, tmp_path, request):
    request.getfixturevalue("docker_engine" if sandbox == "docker" else "working_sandbox")
    site = LiveSite(tmp_path, "--sandbox", sandbox).deactivate_house_bots()
    with site:
        api = site.create_api_client(site.add_user("author"))
        supported_languages = wait_until(lambda: api.get("queue").json()["workers"])[0]["languages"]
        require_dependency(supported_languages == list(LANGUAGES), f"the tools of every language in {sandbox}")
        house_bots = api.get("bots", params={"owner": "house"}).json()["items"]
        random_version_id = next(bot["latest"]["id"] for bot in house_bots if bot["name"] == "random")

        for language in LANGUAGES:
            version = upload_and_wait(
                api, language, httpx.get(f"{site.url}/kits/{language}.zip").content, "kit.zip", hold="true"
            )
            assert (version["status"], version["language"]) == ("ready", language), version["diagnosis"]
            match = api.post("matches", json={"versions": [version["id"], random_version_id], "pairs": 12}).json()
            kit_score, opponent_score = wait_for_completion(api, f"matches/{match['id']}")["score"]
            assert kit_score > opponent_score
