"""Tests of the pure function `resolve_selection`. Times are in seconds since the epoch."""

from datetime import UTC, datetime

import pytest

from maklum_arena.bots.selection import Selection, SelectionRequest, TrialOutcome, resolve_selection
from maklum_arena.models.constants import SelectionAction, TrialStatus
from maklum_engine.rules import RULESETS

PASSED, FAILED, PENDING = 1, 2, 3
OTHER_PASSED, MAKLUM_ONLY = 4, 5


def create_timestamp(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def create_trial(version_id, rules, status, seconds=0):
    return TrialOutcome(create_timestamp(seconds), version_id, RULESETS[rules], TrialStatus(status))


TRIALS = [
    create_trial(PASSED, "maklum", "passed"),
    create_trial(FAILED, "maklum", "failed"),
    create_trial(PENDING, "maklum", "pending"),
    create_trial(OTHER_PASSED, "maklum", "passed"),
    create_trial(MAKLUM_ONLY, "maklum", "passed"),
    create_trial(MAKLUM_ONLY, "masters", "failed"),
]


def resolve_log(log, seconds=100, rules=None, extra_trials=()):
    """The request at index `i` of `log` is made at second `i`."""
    requests = [
        SelectionRequest(create_timestamp(index), SelectionAction(action), *version_id)
        for index, (action, *version_id) in enumerate(log)
    ]
    return resolve_selection(requests, [*TRIALS, *extra_trials], create_timestamp(seconds), rules and RULESETS[rules])


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ([], Selection()),
        ([("play", PASSED), ("play", FAILED)], Selection(PASSED)),
        ([("play", PASSED), ("play", PENDING)], Selection(PASSED, PENDING)),
        ([("play", PENDING), ("play", PASSED)], Selection(PASSED)),
        ([("play", PASSED), ("hold", OTHER_PASSED)], Selection(PASSED)),
        ([("play", PASSED), ("play", PENDING), ("hold", PENDING)], Selection(PASSED)),
        ([("hold", PASSED), ("play", PASSED)], Selection(PASSED)),
        ([("play", PASSED), ("retire",), ("play", FAILED)], Selection()),
        ([("play", PASSED), ("retire",), ("play", PENDING)], Selection(None, PENDING)),
        ([("play", PASSED), ("remove",), ("play", OTHER_PASSED)], Selection()),
        ([("play", PASSED), ("remove",), ("play", OTHER_PASSED), ("restore",)], Selection(OTHER_PASSED)),
    ],
)
def test_latest_request_that_did_not_fail_decides(log, expected):
    assert resolve_log(log) == expected


def test_request_at_the_exact_time_counts_and_a_later_one_does_not():
    log = [("play", PASSED), ("play", OTHER_PASSED)]

    assert [resolve_log(log, seconds).version_id for seconds in (0.999999, 1)] == [PASSED, OTHER_PASSED]


@pytest.mark.parametrize("action", ["retire", "remove"])
def test_leaving_the_ladders_does_not_affect_a_tournament(action):
    assert resolve_log([("play", PASSED), (action,)], rules="maklum") == Selection(PASSED)


def test_tournament_skips_only_versions_that_failed_on_its_ruleset():
    log = [("play", PASSED), ("play", MAKLUM_ONLY)]

    version_ids = [resolve_log(log, rules=rules).version_id for rules in ("maklum", "masters", "sungka")]

    assert version_ids == [MAKLUM_ONLY, PASSED, MAKLUM_ONLY]


@pytest.mark.parametrize(
    "late_trial", [create_trial(FAILED, "maklum", "passed", 50), create_trial(PASSED, "masters", "failed", 50)]
)
def test_trial_requested_after_the_time_does_not_change_the_result(late_trial):
    log = [("play", PASSED), ("play", FAILED)]

    assert resolve_log(log, 49, "masters", [late_trial]) == Selection(PASSED)
    assert resolve_log(log, 50, "masters", [late_trial]) != Selection(PASSED)
