import os
import subprocess
import sys
import time

import pytest

from maklum_engine.referee.player import PlatformFault
from maklum_sandbox import limits
from maklum_sandbox.build_runner import wait_for_build
from maklum_sandbox.languages import LANGUAGES

CPU_LOAD_TEMPLATE = "import time\nwhile time.process_time() < {}: pass"


@pytest.fixture
def run_build(isolated, monkeypatch):
    """Run Python `code` as a build with a limit of 0.5 s."""
    directory, language = isolated.build_or_fail({"bot.py": "pass"})
    monkeypatch.setattr(limits, "BUILD_SECONDS", 0.5)

    def run_build(code, is_starved=False):
        command = ["sh", "-c", 'read -r _; python3 -S -c "$0"; exit', code]
        process = isolated.sandbox.launch_process(LANGUAGES[language], directory, command, limits.BUILD_LIMITS)
        pid, core = process.connect().pid, {min(os.sched_getaffinity(0))}
        with subprocess.Popen([sys.executable, "-c", CPU_LOAD_TEMPLATE.format(10 if is_starved else 0)]) as competitor:
            try:
                if is_starved:
                    os.sched_setaffinity(competitor.pid, core)
                    os.sched_setaffinity(pid, core)
                    os.setpriority(os.PRIO_PROCESS, pid, 5)
                process.send(b"\n")
                return wait_for_build(process)
            finally:
                competitor.kill()

    return run_build


def test_scheduling_delay_does_not_count_toward_the_build_limit(run_build):
    start_time = time.monotonic()
    build = run_build(CPU_LOAD_TEMPLATE.format(0.35), is_starved=True)
    assert time.monotonic() - start_time > limits.BUILD_SECONDS
    assert build.failure is None


def test_excessive_scheduling_delay_is_a_platform_fault(run_build, monkeypatch):
    monkeypatch.setattr(limits, "BUILD_DELAY_SECONDS", 0)
    with pytest.raises(PlatformFault, match="Host overloaded"):
        run_build(CPU_LOAD_TEMPLATE.format(10), is_starved=True)


@pytest.mark.parametrize(
    "code", [CPU_LOAD_TEMPLATE.format(10), "import time; time.sleep(30)"], ids=["computes", "blocks"]
)
def test_build_that_computes_or_blocks_times_out(run_build, code):
    assert "took more than" in str(run_build(code).failure)
