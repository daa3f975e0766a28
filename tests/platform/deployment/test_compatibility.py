"""The data directory and the backup of release 0.1.0 migrate without data loss."""

import hashlib
import json
import tarfile

import httpx
import pytest

from maklum_engine.tournament.archive import check_tournament_record
from tests import services
from tests.live_site import LiveSite, upload_and_wait, wait_for_completion, wait_until
from tests.requirements import ROOT, require_dependency
from tests.samples import GREEDY

ARCHIVE_PATH = ROOT / "tests/stored/site-0.1.0.tar.xz"
with tarfile.open(ARCHIVE_PATH) as _archive:
    EXPECTED = json.load(_archive.extractfile("expected.json"))
RESPONSES = EXPECTED["responses"]
FINISHED_SLUGS = list(EXPECTED["records"])


@pytest.fixture(scope="module")
def postgres_url():
    require_dependency(services.find_postgres_bin_directory(), "PostgreSQL")
    with services.run_postgres() as url:
        yield url


@pytest.fixture(scope="module", params=["data-directory", "backup", "backup-postgresql"])
def upgraded_site(request, tmp_path_factory, working_sandbox):
    directory = tmp_path_factory.mktemp("site")
    environment = {"DATABASE_URL": request.getfixturevalue("postgres_url")} if "postgresql" in request.param else {}
    site = LiveSite(directory, "--sandbox", "bubblewrap", environment=environment)
    with tarfile.open(ARCHIVE_PATH) as archive:
        if request.param == "data-directory":
            archive.extractall(directory)
        else:
            archive.extract("backup.zip", directory)
            site.run_command("restore", directory / "backup.zip")
    with site:
        yield site
    assert "Traceback" not in site.log_path.read_text()


@pytest.fixture
def api(upgraded_site):
    with upgraded_site.create_api_client(EXPECTED["tokens"]["organiser"]) as client:
        yield client


def select_expected_keys(actual, expected):
    """Return `actual` without the keys that `expected` lacks, since a later release may add fields."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: select_expected_keys(actual[key], expected[key]) for key in expected if key in actual}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(select_expected_keys, actual, expected, strict=True))
    return actual


def assert_unchanged(api, path, *, ignore=(), responses=RESPONSES, language="en"):
    expected = {key: value for key, value in responses[path].items() if key not in ("url", *ignore)}
    actual = api.get(path, headers={"Accept-Language": language}).raise_for_status().json()
    if expected.get("diagnosis"):
        # A reason is stored as a code, so a later release may append advice to its text.
        reason, _, details = actual["diagnosis"].partition("\n")
        expected_reason, _, expected_details = expected.pop("diagnosis").partition("\n")
        assert (reason[: len(expected_reason)], details) == (expected_reason, expected_details), path
    assert select_expected_keys(actual, expected) == expected, path


def get_responses(prefix):
    responses = {path: response for path, response in RESPONSES.items() if path.startswith(prefix)}
    assert responses
    return responses


def find_version(owner, bot, number=1):
    versions = get_responses("versions/").values()
    return next(row for row in versions if (row["owner"], row["bot"], row["number"]) == (owner, bot, number))


def test_finished_tournaments_preserve_standings_and_records_verify(api):
    assert len(FINISHED_SLUGS) == 6
    for slug in FINISHED_SLUGS:
        assert_unchanged(api, f"tournaments/{slug}")
        assert_unchanged(api, f"tournaments/{slug}/tables")
        record = api.get(f"tournaments/{slug}/record").raise_for_status().json()
        check_tournament_record(record)
        expected = EXPECTED["records"][slug]["standings"]
        assert select_expected_keys(record["standings"], expected) == expected, slug


def test_records_downloaded_from_the_release_verify():
    assert len(EXPECTED["records"]) == 6
    for record in EXPECTED["records"].values():
        check_tournament_record(record)


def test_sources_matches_and_diagnoses_are_unchanged(api):
    assert len(EXPECTED["source_hashes"]) == 11
    for version_id, expected_hash in EXPECTED["source_hashes"].items():
        assert hashlib.sha256(api.get(f"versions/{version_id}/source").content).hexdigest() == expected_hash
    for path, version in get_responses("versions/").items():
        if version["status"] != "pending":
            assert_unchanged(api, path, ignore=["ratings"])
    for path in get_responses("matches/"):
        assert_unchanged(api, path)
    assert len(EXPECTED["thai_responses"]) == 5
    for path in EXPECTED["thai_responses"]:
        assert_unchanged(api, path, ignore=["ratings"], responses=EXPECTED["thai_responses"], language="th")


def test_playing_versions_and_the_closed_ladder_are_unchanged(api):
    assert_unchanged(api, "ladders/masters/standings")
    for path, bot in get_responses("bots/").items():
        if bot["latest"]["status"] != "pending":
            assert_unchanged(api, path, ignore=["ratings", "latest"])


def test_each_user_is_authenticated_by_their_token_and_password(upgraded_site):
    assert len(EXPECTED["tokens"]) == 5
    for username, token in EXPECTED["tokens"].items():
        assert upgraded_site.create_api_client(token).get("me").json()["username"] == username
        with httpx.Client(base_url=upgraded_site.url, timeout=60) as browser:
            csrf_token = browser.get("/accounts/login/").cookies["csrftoken"]
            form = {"login": username, "password": EXPECTED["password"], "csrfmiddlewaretoken": csrf_token}
            assert browser.post("/accounts/login/", data=form).status_code == 302
            assert username in browser.get("/account/").raise_for_status().text


def test_running_tournament_finishes_and_preserves_results(api):
    wait_until(lambda: api.get("tournaments/running").json()["status"] == "finished")

    check_tournament_record(api.get("tournaments/running/record").json())
    expected = [table for table in RESPONSES["tournaments/running/tables"]["items"] if table["reason"]]
    tables = api.get("tournaments/running/tables").json()["items"]
    assert (len(expected), len(tables)) == (3, 2 * RESPONSES["tournaments/running"]["planned_rounds"])
    assert select_expected_keys(tables[:3], expected) == expected


def test_stored_bots_play(api):
    assert wait_for_completion(api, f"versions/{find_version('cafe\u0301', 'pending')['id']}")["status"] == "ready"
    pairings = [(("caf\u00e9", "naga"), ("cafe\u0301", "naga")), (("น้ำ", "project"), ("สมชาย", "เรือ"))]
    for pairing in pairings:
        payload = {"versions": [find_version(*bot)["id"] for bot in pairing], "pairs": 1}
        match_id = api.post("matches", json=payload).raise_for_status().json()["id"]
        assert [game["ending"] for game in wait_for_completion(api, f"matches/{match_id}")["games"]] == ["finished"] * 2


def test_open_entry_still_follows_uploads(upgraded_site, api):
    assert_unchanged(api, "tournaments/open")
    following_entry, fixed_entry = RESPONSES["tournaments/open"]["entrants"]

    new_version = upload_and_wait(
        upgraded_site.create_api_client(EXPECTED["tokens"]["สมชาย"]), following_entry["bot"], GREEDY
    )
    upload_and_wait(upgraded_site.create_api_client(EXPECTED["tokens"]["caf\u00e9"]), fixed_entry["bot"], GREEDY)

    expected = [new_version["id"], fixed_entry["version"]]
    wait_until(lambda: [row["version"] for row in api.get("tournaments/open").json()["entrants"]] == expected)
