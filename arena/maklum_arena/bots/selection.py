"""Resolves a bot's selection log to the version that plays at a given time. This module is pure: no Django."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from maklum_arena.models.constants import SelectionAction, TrialStatus
from maklum_engine.rules import Ruleset


@dataclass(frozen=True)
class SelectionRequest:
    at: datetime
    action: SelectionAction
    version_id: int | None = None


@dataclass(frozen=True)
class TrialOutcome:
    requested_at: datetime
    version_id: int
    ruleset: Ruleset
    status: TrialStatus


@dataclass(frozen=True)
class Selection:
    version_id: int | None = None
    """The selected version. While `is_pending`, it is the fallback that plays meanwhile."""
    pending_version_id: int | None = None
    """The latest requested version that replaces `version_id` if its trial passes."""
    has_unfinished_upload: bool = False
    """An upload that was received in time is still being unpacked, so the log is incomplete."""

    @property
    def is_pending(self) -> bool:
        return self.pending_version_id is not None or self.has_unfinished_upload


def resolve_selection(
    requests: Iterable[SelectionRequest], trials: Iterable[TrialOutcome], at: datetime, ruleset: Ruleset | None = None
) -> Selection:
    """The latest request made by `at` whose version did not fail. `requests` is one bot's log, oldest first.

    Without `ruleset` the result is for the ladders. With one it is for a tournament that has that ruleset,
    which retirement and removal from the ladders do not affect.
    """
    requests = [request for request in requests if request.at <= at]
    if ruleset is None and get_removal_time(requests):
        return Selection()
    trials_by_version: dict[int, list[TrialOutcome]] = {}
    for trial in trials:
        trials_by_version.setdefault(trial.version_id, []).append(trial)

    held_version_ids = set()
    pending_version_id = None
    for request in reversed(requests):
        version_id = request.version_id
        if request.action == SelectionAction.RETIRE and ruleset is None:
            break
        if version_id is None or version_id in held_version_ids:
            continue
        if request.action == SelectionAction.HOLD:
            held_version_ids.add(version_id)
            continue
        status = resolve_trial_status(trials_by_version.get(version_id, ()), at, ruleset)
        if status == TrialStatus.PASSED:
            return Selection(version_id, pending_version_id)
        if status == TrialStatus.PENDING:
            pending_version_id = pending_version_id or version_id
    return Selection(None, pending_version_id)


def resolve_trial_status(trials: Iterable[TrialOutcome], at: datetime, ruleset: Ruleset | None = None) -> TrialStatus:
    """One version's status by the trials that were requested by `at`, whenever they finish.

    The trials on `ruleset` decide if there are any; otherwise a pass on any ruleset suffices.
    """
    trials = [trial for trial in trials if trial.requested_at <= at]
    ruleset_trials = [trial for trial in trials if trial.ruleset == ruleset]
    return combine_statuses(trial.status for trial in ruleset_trials or trials)


def combine_statuses(statuses: Iterable[str]) -> TrialStatus:
    """A pass is final, and a failure is not final while another trial is pending."""
    distinct_statuses = set(statuses)
    return next(
        (status for status in (TrialStatus.PASSED, TrialStatus.PENDING) if status in distinct_statuses),
        TrialStatus.FAILED,
    )


def get_removal_time(requests: Iterable[SelectionRequest]) -> datetime | None:
    """The time of the staff removal that is in force after `requests`, if any."""
    removed_at = None
    for request in requests:
        if request.action == SelectionAction.REMOVE:
            removed_at = removed_at or request.at
        elif request.action == SelectionAction.RESTORE:
            removed_at = None
    return removed_at


def get_held_version_ids(requests: Iterable[SelectionRequest]) -> set[int]:
    """The versions whose latest request is HOLD."""
    latest_actions = {request.version_id: request.action for request in requests if request.version_id}
    return {version_id for version_id, action in latest_actions.items() if action == SelectionAction.HOLD}
