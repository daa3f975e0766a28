"""SIGKILL from outside a sandbox is a platform fault, and sandboxed code cannot imitate it."""

import itertools
import platform
import secrets
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

from maklum_engine.failure_reasons import FailureType
from maklum_engine.games import Ending
from maklum_engine.referee.forfeit_messages import RESERVED_EXIT
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.program import ProgramPlayer
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.sowing import SOUTH, create_initial_state
from maklum_engine.terms import Terms
from maklum_sandbox.build_runner import COMPILE_ERROR, wait_for_build
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.limits import BUILD_LIMITS
from tests.sandbox.bot_factory import LONG_CLOCK, BotFactory, play_test_leg, query_first_choice, wait_until
from tests.sandbox.test_builds import EXPENSIVE_SOURCE

SYSCALL_NAMES = ("tkill", "tgkill", "rt_sigqueueinfo", "timer_create", "setrlimit", "exit", "exit_group")
SYSCALL_NUMBERS = {"x86_64": (200, 234, 129, 222, 160, 60, 231), "aarch64": (130, 131, 138, 107, 164, 93, 94)}
BOT_PREAMBLE = f"""import ctypes, fcntl, os, resource, signal, struct, threading, time
libc = ctypes.CDLL(None)
numbers = {dict(zip(SYSCALL_NAMES, SYSCALL_NUMBERS[platform.machine()], strict=True))}
def call(name, *arguments):
    return libc.syscall(numbers[name], *(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
def use_cpu(seconds):
    while time.process_time() < seconds: pass
pid = os.getpid()
print("ready")
input(), input(), input()
"""


def play_statement(isolated, statement):
    [game] = play_test_leg(isolated.get_player_factory({"bot.py": f"{BOT_PREAMBLE}{statement}\nos._exit(3)"}))
    assert (game.ending, game.offender) == (Ending.CRASH, 0)
    return game.diagnosis


def kill_during_turn(isolated, delay_seconds=0):
    """Kill a valid bot by its host pid, then request a choice."""
    launch, processes = isolated.create_launcher("valid.py"), []
    terms = Terms(clock=LONG_CLOCK)
    with closing(ProgramPlayer(lambda: processes.append(launch()) or processes[0], terms)) as player:
        player.begin_game(SOUTH)
        psutil.Process(processes[0].connect().pid).send_signal(signal.SIGKILL)
        time.sleep(delay_seconds)
        player.choose(create_initial_state(TRADITIONAL_START, terms.rules.switches), SOUTH)


@pytest.mark.parametrize("delay_seconds", [0, 1.5], ids=["immediately", "during-opponent-turn"])
def test_external_sigkill_is_a_platform_fault(isolated, delay_seconds):
    with pytest.raises(PlatformFault, match="SIGKILL from outside"):
        kill_during_turn(isolated, delay_seconds)


@pytest.mark.parametrize(
    "statement",
    [
        "os._exit(137)",
        "call('exit', 137)",
        "call('exit_group', 137 + 256)",
        "os.kill(pid, 9)",
        "os.kill(0, 9)",
        "call('tkill', pid, 9 + (1 << 32))",
        "call('tgkill', pid, pid, 9)",
    ],
)
def test_bot_that_kills_itself_or_exits_with_137_forfeits(isolated, statement):
    assert play_statement(isolated, statement).reason == RESERVED_EXIT


INDIRECT_KILLS = """
call("rt_sigqueueinfo", pid, 9, struct.pack("iii", 9, 0, -1).ljust(128, bytes(1)))
libc.syscall(424, os.open("/proc/self", os.O_RDONLY), 9, None, 0)  # pidfd_send_signal
assert call("timer_create", 1, struct.pack("qii", 0, 9, 0).ljust(64, bytes(1)), ctypes.create_string_buffer(8)) == -1
assert libc.fcntl(0, fcntl.F_SETSIG, 9) == -1
libc.prctl(22, 1)  # Strict seccomp mode, which is enforced with SIGKILL.
def start_orphan_thread():
    threading.Thread(target=lambda: (libc.prctl(1, 9), time.sleep(0.3))).start()  # PR_SET_PDEATHSIG
    time.sleep(0.1)
threading.Thread(target=start_orphan_thread).start()
resource.setrlimit(resource.RLIMIT_CPU, (1, 1))
call("setrlimit", 1 << 32, struct.pack("qq", 1, 1))
assert resource.getrlimit(resource.RLIMIT_CPU) == (resource.RLIM_INFINITY,) * 2
use_cpu(1.2)
"""


def test_bot_cannot_make_the_kernel_send_it_sigkill(isolated):
    diagnosis = play_statement(isolated, INDIRECT_KILLS)
    assert "exited with status 3" in diagnosis.render()


def test_other_signals_limits_and_exit_statuses_work(isolated):
    statement = """
received = []
for number in set(signal.valid_signals()) - {signal.SIGKILL, signal.SIGSTOP}:
    signal.signal(number, lambda number, _: received.append(number))
    os.kill(pid, number), signal.raise_signal(number)
    assert received.count(number) == 2
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
assert resource.getrlimit(resource.RLIMIT_NOFILE) == (32, 32)
os._exit(9)"""
    assert "exited with status 9" in play_statement(isolated, statement).render()


@pytest.mark.parametrize(("oom_count", "is_platform_fault"), [(0, True), (1, False)], ids=["host", "own-limit"])
def test_cgroup_v2_counters_decide_the_cause_of_an_oom_kill(
    get_shared_sandbox, tmp_path, monkeypatch, oom_count, is_platform_fault
):
    events_file = tmp_path / "memory.events"
    events_file.write_text(f"low 0\nhigh 0\nmax {oom_count}\noom {oom_count}\noom_kill 1\n")
    monkeypatch.setattr(
        "maklum_sandbox.docker.container.find_events_files", lambda pid: [tmp_path / "missing", events_file]
    )
    # The engine reports OOMKilled for this bot, as it does on cgroup v2 after a host OOM kill.
    bot = BotFactory(get_shared_sandbox("docker"), tmp_path).create_bot("allocates.py")
    if is_platform_fault:
        with pytest.raises(PlatformFault, match="SIGKILL from outside"):
            query_first_choice(bot)
    else:
        assert play_test_leg(bot)[0].ending == Ending.MEMORY


def build_and_kill(isolated, process_name, kill_count):
    """Build a C bot, and kill `kill_count` of its `process_name` processes, identified by a unique file name."""
    filename = f"table{secrets.token_hex(8)}.c"
    files = {"bot.c": "int unused;", filename: EXPENSIVE_SOURCE.replace("EIGHT(1,)", "1,1,1,")}
    killed = set()

    def kill_next_process():
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.name() == process_name and f"./{filename}" in process.cmdline() and process not in killed:
                    process.send_signal(signal.SIGKILL)
                    killed.add(process)
        return len(killed) >= kill_count or future.done()

    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(isolated.build_bot, files)
        wait_until(kill_next_process)
        assert len(killed) >= kill_count
        return future.result()[0]


@pytest.mark.parametrize("process_name", ["gcc", "cc1"])
def test_build_is_repeated_after_a_compiler_process_is_killed(isolated, process_name):
    build = build_and_kill(isolated, process_name, 1)
    assert build.failure is None, build.log


@pytest.mark.parametrize("process_name", ["gcc", "cc1"])
def test_repeated_oom_kill_of_a_compiler_process_is_a_platform_fault(isolated, monkeypatch, process_name):
    monkeypatch.setattr("maklum_sandbox.isolated.read_oom_kill_count", itertools.count().__next__)
    with pytest.raises(PlatformFault, match="SIGKILL from outside"):
        build_and_kill(isolated, process_name, 2)


def test_forged_report_of_a_killed_subprocess_is_a_compile_error(isolated, monkeypatch):
    # Concurrent tests cause real OOM kills in their containers.
    monkeypatch.setattr("maklum_sandbox.isolated.read_oom_kill_count", lambda: 0)
    build, _, _ = isolated.build_bot({"bot.c": "#error gcc: fatal error: Killed signal terminated program cc1"})
    assert build.failure.type is FailureType.COMPILE_ERROR_AT


def test_build_process_cannot_kill_its_parent_but_can_terminate_its_child(isolated):
    directory, language = isolated.build_or_fail({"bot.py": "pass"})
    script = 'sh -c "kill -KILL $$"; sleep 5 & kill -TERM $!; wait $!; echo "child status $?"; exit 1'
    build = wait_for_build(
        isolated.sandbox.launch_process(LANGUAGES[language], directory, ["sh", "-c", script], BUILD_LIMITS)
    )
    assert build.failure == COMPILE_ERROR
    assert "child status 143" in build.log
