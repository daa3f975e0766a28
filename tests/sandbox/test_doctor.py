"""The checks of `maklum doctor`, which also verify every limit in each supported worker environment."""

import json
import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path
from subprocess import run

import docker
import pytest

from maklum_sandbox import doctor
from maklum_sandbox.docker.client import get_image_name
from maklum_sandbox.intake import read_path
from maklum_sandbox.unsandboxed import Unsandboxed
from tests.requirements import ROOT, require_dependency
from tests.sandbox.bot_factory import KITS_DIRECTORY, create_source

UNPRIVILEGED_UID = 65532
DOCTOR_SCRIPT = """
import json, pathlib, sys
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.doctor import run_checks
from maklum_sandbox.intake import read_path
from maklum_sandbox.languages import LANGUAGES
kits = {kit.name: read_path(kit) for kit in map(pathlib.Path, sys.argv[2:])}
other_titles = [LANGUAGES[name].title for name in LANGUAGES if name not in kits]
with open_sandbox(sys.argv[1], "test-doctor") as sandbox:
    findings = [finding for finding in run_checks(sandbox, kits) if finding.subject not in other_titles]
    print(json.dumps({finding.subject: finding.ok or finding.detail for finding in findings}))
"""
EXPECTED_FINDINGS = dict.fromkeys(
    (
        *("Clock", "Wall time", "Memory", "Output", "Scratch space", "Threads", "Processes", "Network"),
        *("Host files", "Own files", "CPU clock", "Python", "C"),
    ),
    True,
)


@pytest.fixture(scope="module")
def home_directory():
    """A private home directory with its own Python and its own copy of the project."""
    require_dependency(os.geteuid() == 0, "root, to act as two users")
    prefix = Path(sys.base_prefix).resolve()
    stdlib_directory = Path(sysconfig.get_path("stdlib")).resolve()
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        home_directory = Path(directory)
        ignored_patterns = shutil.ignore_patterns("site-packages", "test", "idlelib", "config-*")
        shutil.copytree(
            stdlib_directory, home_directory / "python" / stdlib_directory.relative_to(prefix), ignore=ignored_patterns
        )
        for shared_library in prefix.glob("lib/lib*.so*") if prefix != Path("/usr") else ():
            shutil.copy(shared_library, home_directory / "python/lib", follow_symlinks=False)
        (home_directory / "python/bin").mkdir()
        shutil.copy(sys.executable, home_directory / "python/bin/python3")
        for source_directory in (
            ROOT / "engine/maklum_engine",
            ROOT / "sandbox/maklum_sandbox",
            Path(sysconfig.get_path("purelib"), "platformdirs"),
            KITS_DIRECTORY / "python",
            KITS_DIRECTORY / "c",
        ):
            shutil.copytree(
                source_directory,
                home_directory / source_directory.name
                if source_directory.parent != KITS_DIRECTORY
                else home_directory / "kits" / source_directory.name,
            )
        shutil.copy(Path(sysconfig.get_path("purelib"), "pyseccomp.py"), home_directory)
        yield home_directory


@pytest.mark.parametrize("user", [0, UNPRIVILEGED_UID], ids=["root", "unprivileged"])
def test_bubblewrap_enforces_limits_with_python_in_a_private_home(get_shared_sandbox, home_directory, user):
    require_dependency("c" in get_shared_sandbox("bubblewrap").list_languages(), "gcc")
    os.chown(home_directory, user, user)
    command = [home_directory / "python/bin/python3", "-B", "-c", DOCTOR_SCRIPT, "bubblewrap", "kits/python", "kits/c"]
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    result = run(
        command, cwd=home_directory, env=environment, user=user, group=user, extra_groups=[], capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
    assert json.loads(result.stdout) == EXPECTED_FINDINGS


def run_doctor_in_container(get_shared_sandbox, code, **options):
    require_dependency("c" in get_shared_sandbox("docker").list_languages(), "the image for C")
    socket_path = require_dependency(
        os.environ["DOCKER_HOST"].partition("unix://")[2], "a Docker engine on this machine"
    )
    site_packages = sysconfig.get_path("purelib")
    with closing(docker.from_env()) as client:
        container = client.containers.run(
            get_image_name("python"),
            ["python3", "-B", "-c", code, "docker", "/kits/python", "/kits/c"],
            environment={"PYTHONPATH": "/engine:/sandbox:/libraries", "DOCKER_HOST": "unix:///engine.sock"},
            volumes=[
                *(f"{socket_path}:/engine.sock", f"{site_packages}:/libraries:ro", f"{KITS_DIRECTORY}:/kits:ro"),
                *(f"{ROOT}/{name}:/{name}:ro" for name in ("engine", "sandbox")),
            ],
            network_mode="none",
            detach=True,
            **options,
        )
        try:
            assert container.wait(timeout=180)["StatusCode"] == 0, container.logs().decode()
            return json.loads(container.logs(stderr=False))
        finally:
            container.remove(force=True)


def test_docker_enforces_limits_for_a_containerized_worker(get_shared_sandbox):
    assert run_doctor_in_container(get_shared_sandbox, DOCTOR_SCRIPT, pid_mode="host") == EXPECTED_FINDINGS


def test_doctor_reports_wall_time_charging_without_host_pid_namespace(get_shared_sandbox):
    findings = run_doctor_in_container(get_shared_sandbox, DOCTOR_SCRIPT)
    assert "pid: host" in findings["CPU clock"]
    assert findings["Python"] is findings["Wall time"] is True


def test_doctor_detects_unenforced_limit():
    class UnenforcedSandbox(Unsandboxed):
        name = "unenforced"

    ok, detail = doctor._check_limit(UnenforcedSandbox(), "open('note', 'w')", None, "writes to its own directory")
    assert not ok
    assert "is not stopped" in detail


def test_doctor_reports_missing_sandbox_and_failing_kit(get_shared_sandbox):
    kits = {"python": create_source({"bot.py": "import missing"}), "c": read_path(KITS_DIRECTORY / "c")}
    limits_finding, python_finding, *_ = doctor.run_checks(get_shared_sandbox("none"), kits)
    assert not limits_finding.ok
    assert not python_finding.ok
    assert "No module named 'missing'" in python_finding.detail
