"""Applies random actions to the real services and to `selection_model`, and compares the two after each action."""

import itertools
from collections import Counter
from contextlib import nullcontext
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from maklum_arena.accounts.services.management import rename_account
from maklum_arena.bots.services.entry_resolution import resolve_entries
from maklum_arena.bots.services.entry_retention import erase_expired_sources
from maklum_arena.bots.services.management import choose_version, delete_bot, rename_bot, retire_bot
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Bot, Job, SiteSettings, User, Version
from maklum_arena.tournaments.services.entries import enter_tournament
from maklum_arena.tournaments.services.timing import reschedule_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_arena.worker.retries import MAX_FAULTS, recover_lost_jobs
from tests.arena.factories import finish_trials
from tests.arena.tournaments.factories import create_test_tournament, expire_deadline, load_snapshot
from tests.arena.tournaments.selection_model import (
    FAILED,
    LADDER_RULES,
    PASSED,
    PENDING,
    TOURNAMENT_RULES,
    ModelBot,
    ModelEntry,
    ModelVersion,
)

HOLD_FLAGS = st.sampled_from([False, False, True])
FAILING_RULES = st.sampled_from([(), (), ("maklum",), ("masters",), LADDER_RULES])


def expect_error_unless(is_allowed):
    return nullcontext() if is_allowed else pytest.raises(ServiceError)


class SelectionMachine(RuleBasedStateMachine):
    """One owner, with at most one bot that is not deleted, and one tournament."""

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint_create()
        self.serial_numbers = itertools.count()
        self.owner = User.objects.create(username="owner")
        self.staff = User.objects.create(username="staff", is_staff=True)
        self.tournament = create_test_tournament(self.staff, rules=TOURNAMENT_RULES)
        self.bot, self.entry, self.all_bots, self.is_closed = None, None, [], False

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def get_pending_versions(self):
        """Of a deleted bot, only the candidates of a pending entry are certain to have their trial."""
        versions = [version for version in self.bot.versions if version.is_pending] if self.bot else []
        if self.entry and self.entry.bot.is_deleted and self.entry.is_pending:
            versions += [version for version in self.entry.candidates if version.entry_status == PENDING]
        return versions

    def load_bot(self):
        return Bot.objects.get(pk=self.bot.id)

    def send_upload(self, content, hold):
        name = self.bot.name if self.bot else f"bot{next(self.serial_numbers)}"
        return upload_version(self.owner, name, SimpleUploadedFile("bot.py", content), hold=hold)

    def draw_version(self, versions):
        """Actions on the latest versions are the most likely to interact."""
        return versions[self.data.draw(st.sampled_from(range(len(versions))[-3:]))]

    @rule(data=st.data())
    def apply_action(self, data):
        """One rule for all actions, because Hypothesis disables random subsets of rules, which hides interactions."""
        weights = {"upload_new_version": 4, "rename_owner": 1, "run_scheduler": 2}
        weights["extend_deadline" if self.is_closed else "expire_deadline"] = 2 if self.entry or self.is_closed else 0
        if self.bot:
            weights |= {"upload_existing_version": 6, "choose_version": 3, "retire_bot": 1, "rename_bot": 1}
            weights |= {
                "delete_bot": 2 if self.is_closed else 1,
                "enter_tournament": 1 if self.entry or self.is_closed else 12,
            }
            if self.is_closed and self.entry and self.entry.is_pending:
                weights["delete_bot"] = 8
        if self.get_pending_versions():
            weights |= {"finish_trial": 6, "inject_platform_faults": 1}
        self.data = data
        getattr(self, data.draw(st.sampled_from(list(Counter(weights).elements()))))()

    def upload_new_version(self):
        hold = self.data.draw(HOLD_FLAGS)
        content = f"# {next(self.serial_numbers)}\n".encode()
        row, is_new = self.send_upload(content, hold)
        assert is_new
        if self.bot is None:
            self.bot = ModelBot(row.bot_id, row.bot.name)
            self.all_bots.append(self.bot)
        version = ModelVersion(row.pk, content)
        self.bot.versions.append(version)
        if not hold:
            self.bot.prefer_version(version)

    def upload_existing_version(self):
        version, hold = self.draw_version(self.bot.versions), self.data.draw(HOLD_FLAGS)
        row, is_new = self.send_upload(version.content, hold)
        assert (row.pk, is_new) == (version.id, False)
        version.repeat_failed_trials()
        if not hold:
            self.bot.prefer_version(version)
        elif not version.is_ready:
            self.bot.hold_version(version)

    def choose_version(self):
        version = self.draw_version(self.bot.versions)
        with expect_error_unless(version.is_ready):
            choose_version(self.owner, Version.objects.get(pk=version.id))
        if version.is_ready:
            self.bot.prefer_version(version)

    def retire_bot(self):
        retire_bot(self.owner, self.load_bot())
        self.bot.ladder_preferences = []

    def delete_bot(self):
        delete_bot(self.owner, self.load_bot())
        self.bot.is_deleted, self.bot = True, None
        if not self.is_closed:
            self.entry = None

    def rename_bot(self):
        self.bot.name = f"bot{next(self.serial_numbers)}"
        rename_bot(self.owner, self.load_bot(), self.bot.name)

    def rename_owner(self):
        rename_account(self.owner, f"owner{next(self.serial_numbers)}")

    def finish_trial(self):
        version, failing_rules = self.draw_version(self.get_pending_versions()), self.data.draw(FAILING_RULES)
        finish_trials(Version.objects.get(pk=version.id), failing_rules)
        version.finish_trials(failing_rules)

    def inject_platform_faults(self):
        """The model is unchanged, whatever the number of faults."""
        jobs = Job.objects.filter(version=self.draw_version(self.get_pending_versions()).id)
        for _ in range(MAX_FAULTS):
            assert jobs.update(leased_until=Now() - timedelta(seconds=1)) == 1
            recover_lost_jobs()

    def enter_tournament(self):
        is_fixed = self.data.draw(st.sampled_from([False, False, False, True]))
        version = self.draw_version(self.bot.versions) if is_fixed else None
        entry = ModelEntry(self.bot, version)
        is_allowed = not self.is_closed and bool(entry.candidates)
        with expect_error_unless(is_allowed):
            enter_tournament(
                self.owner, self.tournament, self.load_bot(), version and Version.objects.get(pk=version.id)
            )
        if is_allowed:
            self.entry = entry

    def expire_deadline(self):
        expire_deadline(self.tournament)
        self.is_closed = True
        if self.entry:
            self.entry.freeze_state(self.owner.username)

    def extend_deadline(self):
        reschedule_tournament(self.staff, self.tournament, timezone.now() + timedelta(days=1), None, "More time")
        self.is_closed = False
        if self.entry and self.entry.bot.is_deleted:
            self.entry = None
        elif self.entry:
            self.entry.unfreeze_state()

    def run_scheduler(self):
        advance_tournaments()
        erase_expired_sources()
        if self.entry:
            row = self.tournament.entries.get()
            assert bool(row.frozen_at) == (self.is_closed and not self.entry.is_pending)
            assert row.can_play == (not row.frozen_at or self.entry.version is not None)

    @invariant()
    def check_playing_versions(self):
        playing_ids = dict(self.owner.bots.values_list("pk", "playing"))
        assert playing_ids == {bot.id: bot.playing_id for bot in self.all_bots}

    @invariant()
    def check_pending_versions_have_jobs(self):
        pending_ids = {version.id for version in self.get_pending_versions()}
        assert pending_ids <= set(Job.objects.values_list("version", flat=True))

    @invariant()
    def check_entry(self):
        competitors = load_snapshot(self.tournament).competitors
        assert len(competitors) == bool(self.entry)
        if self.entry:
            [competitor] = competitors
            expected_names = self.entry.frozen_names or (self.entry.bot.name, self.owner.username)
            assert (competitor.bot_name, competitor.owner) == expected_names
            if version := self.entry.version:
                assert competitor.version_id == version.id
                assert default_storage.size(Version.objects.get(pk=version.id).upload.name) == len(version.content)

    @precondition(lambda self: self.entry)
    @invariant()
    def check_resolution(self):
        """Resolving the log again gives the same result, also after the entry is frozen."""
        [resolution] = resolve_entries(self.tournament, list(self.tournament.entries.all())).values()
        if version := self.entry.version:
            assert resolution == (version.id, PENDING if self.entry.is_pending else PASSED)
        else:
            assert resolution.status == FAILED


def check_random_sequences(example_count, step_count):
    """Requires the `site` fixture. Each example is rolled back to a savepoint."""
    SiteSettings.objects.update(uploads_per_hour=1000)
    run_state_machine_as_test(
        SelectionMachine,
        settings=settings(
            max_examples=example_count,
            stateful_step_count=step_count,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
