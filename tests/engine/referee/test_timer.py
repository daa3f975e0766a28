from dataclasses import dataclass

import pytest

from maklum_engine.referee import timer as timer_module
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.timer import NS_PER_MS, POLL_INTERVAL_MS, Overrun, Timer


@dataclass
class FakeHost:
    """A fake for both `Meter` and the `time` module."""

    now: int = 0
    cpu: int = 0
    delay: int = 0
    runnable: bool = False

    def perf_counter_ns(self):
        return self.now

    def read_cpu_ns(self):
        return self.cpu

    def reset_delay(self):
        self.delay = 0

    def read_delay_ns(self):
        return self.delay

    def is_runnable(self):
        return self.runnable


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(timer_module, "time", host := FakeHost())
    return host


@pytest.fixture
def timer(host):
    timer = Timer(host)
    timer.reset(bank=1000 * NS_PER_MS, wall_limit=3000 * NS_PER_MS)
    timer.begin_wait(0)
    return timer


def advance_until_overrun(host, timer):
    while not (overrun := timer.check_overrun(0)):
        host.now += POLL_INTERVAL_MS * NS_PER_MS
    return overrun, host.now // NS_PER_MS


def test_sleeping_bot_overruns_at_wall_limit(host, timer):
    assert advance_until_overrun(host, timer) == (Overrun.WALL, 3010)


def test_run_queue_delay_extends_wall_limit(host, timer):
    host.delay = 2000 * NS_PER_MS
    assert advance_until_overrun(host, timer) == (Overrun.WALL, 5010)


def test_host_suspension_is_not_charged(host, timer):
    host.now += 60_000 * NS_PER_MS
    assert timer.check_overrun(0) is None


def test_cpu_starvation_raises_platform_fault(host, timer):
    host.runnable = True
    with pytest.raises(PlatformFault):
        advance_until_overrun(host, timer)


def test_cpu_time_between_games_is_charged_to_next_game(host, timer):
    host.cpu = 1001 * NS_PER_MS
    timer.reset(bank=1000 * NS_PER_MS, wall_limit=3000 * NS_PER_MS)
    assert timer.check_overrun(0) is Overrun.CLOCK


def test_wall_limit_applies_to_runnable_bot_that_gets_cpu_time(host, timer):
    host.runnable = True
    while not (overrun := timer.check_overrun(0)):
        host.now += POLL_INTERVAL_MS * NS_PER_MS
        host.cpu += 1000
    assert (overrun, host.now // NS_PER_MS) == (Overrun.WALL, 3010)
