import subprocess
import sys
from pathlib import Path

import pytest

from maklum_arena.accounts.services.tokens import issue_token
from maklum_arena.models import SiteSettings
from tests.arena.course_cases import build_full_sample_course
from tests.arena.sample_site import build_sample_site


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(["--phases=fuzzing", "--max-examples=5"], id="small"),
        pytest.param(["--phases=examples,coverage,fuzzing", "--max-examples=12"], id="full", marks=pytest.mark.soak),
    ],
)
def test_schemathesis_finds_no_server_error_and_no_schema_violation(options, live_server, run_pending_jobs, tmp_path):
    course = build_full_sample_course(run_pending_jobs).course
    sample_site = build_sample_site(run_pending_jobs)
    SiteSettings.objects.update(uploads_per_hour=10_000)
    names = sample_site.names
    # Existing ids and slugs make about half of the requests reach a response other than 404.
    (tmp_path / "schemathesis.toml").write_text(f"""
        [dictionaries.ids]
        values = {sorted({1, 2, *(value for value in names.values() if isinstance(value, int))})}
        [dictionaries.slugs]
        values = {["maklum", course.slug, names["finished"], names["hidden"], names["upcoming"]]}
        [dictionaries.numbers]
        values = [1, 2]
        [parameters]
        "path.id" = {{ dictionary = "ids", probability = 0.6 }}
        "path.slug" = {{ dictionary = "slugs", probability = 0.6 }}
        "path.number" = {{ dictionary = "numbers", probability = 0.6 }}
    """)
    # The only admin cannot delete itself, so only revoking its token, which is excluded, could end the run's access.
    token = issue_token(sample_site.users["staff"], "schemathesis")[1]
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{live_server.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {token}", "--exclude-name", "DELETE /api/v1/tokens/{id}"),
        "--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
        *(*options, "--seed=1", "--no-color"),
    ]

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout[-6000:] + result.stderr
