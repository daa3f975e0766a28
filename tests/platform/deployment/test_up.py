"""`maklum up` with SQLite and the database broker, run as a subprocess."""

import signal
import subprocess
import sys

import httpx
import psutil
import pytest

from tests.live_site import MAKLUM, LiveSite, upload_and_wait, wait_for_completion, wait_until
from tests.platform.deployment.cluster import assert_site_consistent, filter_running
from tests.requirements import ROOT
from tests.samples import GREEDY, PASSWORD, SLOW


@pytest.fixture
def site(tmp_path, working_sandbox):
    site = LiveSite(tmp_path, "--sandbox", "bubblewrap", "--slots", "1")
    yield site
    if site.process:
        site.__exit__()


def start_challenge(site, api):
    version_id = upload_and_wait(api, "mine", SLOW)["id"]
    match_id = api.post("matches", json={"versions": [version_id, version_id], "pairs": 10}).json()["id"]
    wait_until(lambda: api.get(f"matches/{match_id}").json()["status"] == "running")
    supervisor = psutil.Process(site.process.pid)
    wait_until(
        lambda: any(process.name() == "bwrap" for process in filter_running(supervisor.children(recursive=True)))
    )
    return match_id, supervisor.children(recursive=True)


def test_first_start_uses_secure_defaults_and_rates_house_bots(site):
    site.data_directory.mkdir(0o755)
    site.start()

    wait_until(lambda: site.create_api_client().get("ladders/masters/standings").json()["items"])
    setup_url = wait_until(lambda: [token for token in site.log_path.read_text().split() if "/setup/" in token])[0]
    assert httpx.get(setup_url).status_code == 200
    not_found_response = httpx.get(f"{site.url}/missing")
    assert not_found_response.status_code == 404
    assert "This URL does not exist" in not_found_response.text
    assert httpx.get(site.url, headers={"Host": "rebound.example"}).status_code == 400
    assert {path.name for path in site.data_directory.iterdir() if path.stat().st_mode & 0o077} == {"address"}
    listeners = [connection.laddr for connection in psutil.net_connections() if connection.status == psutil.CONN_LISTEN]
    assert {ip for ip, port in listeners if port == site.port} == {"127.0.0.1"}

    second_start = subprocess.run(
        [MAKLUM, "up", "--port", str(site.port)], env=site.environment, capture_output=True, text=True
    )
    assert (second_start.returncode, second_start.stderr.count("\n")) == (1, 1)
    assert "--port" in second_start.stderr


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL], ids=["sigint", "sigkill"])
def test_stop_during_match_leaves_no_process_and_loses_no_job(site, stop_signal):
    api = site.deactivate_house_bots().start().create_api_client(site.add_user("author"))
    match_id, processes = start_challenge(site, api)
    pending_version_id = api.post("bots/other/versions", files={"file": ("bot.py", GREEDY)}).json()["id"]

    assert site.stop(stop_signal) == (0 if stop_signal == signal.SIGINT else -stop_signal)
    wait_until(lambda: not filter_running(processes), timeout=20)
    site.start()

    finished_match = wait_for_completion(api, f"matches/{match_id}")
    assert [game["ending"] for game in finished_match["games"]] == ["finished"] * 20
    assert wait_for_completion(api, f"versions/{pending_version_id}")["status"] == "ready"
    assert_site_consistent(site)
    assert "Traceback" not in site.log_path.read_text()


def test_wildcard_listen_address_accepts_signup_and_upload_for_any_host_header(site):
    site.options += ("--host", "0.0.0.0")
    site.deactivate_house_bots().start()
    host = f"teacher-laptop:{site.port}"
    client = httpx.Client(base_url=site.url, headers={"Host": host, "Origin": f"http://{host}"})

    def submit_form(path, data, **options):
        client.get(path)
        return client.post(path, data=data | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}, **options)

    submit_form("/accounts/signup/", {"username": "pupil", "password1": PASSWORD, "password2": PASSWORD})
    response = submit_form("/upload/", {"name": "mine"}, files={"file": ("bot.py", GREEDY)})

    assert wait_for_completion(site.create_api_client(), response.headers["Location"].strip("/"))["status"] == "ready"


def test_house_bots_play_and_uploads_stay_pending_without_sandbox(site):
    site.options = ("--sandbox", "docker")
    site.environment["DOCKER_HOST"] = f"unix://{site.data_directory.parent}/absent.sock"
    api = site.start().create_api_client(site.add_user("author"))
    version_id = api.post("bots/mine/versions", files={"file": ("bot.py", GREEDY)}).json()["id"]

    wait_until(lambda: api.get("ladders/maklum/standings").json()["items"])
    assert api.get(f"versions/{version_id}").json()["status"] == "pending"
    assert "Uploads will wait" in site.log_path.read_text()

    site.stop()
    site.options = ("--sandbox", "bubblewrap")
    assert wait_for_completion(site.start().create_api_client(), f"versions/{version_id}")["status"] == "ready"


def test_deployment_checks_pass_behind_tls_proxy(site):
    environment = site.environment | {"MAKLUM_URL": "https://arena.example.org"}
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]

    result = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert result.stdout == "System check identified no issues (0 silenced).\n", result.stderr
