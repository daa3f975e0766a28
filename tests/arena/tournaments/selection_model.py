"""An independent model of which version plays and which is entered. It has no log and no timestamps."""

from dataclasses import dataclass, field

LADDER_RULES = ("maklum", "masters")
TOURNAMENT_RULES = "masters"
PENDING, PASSED, FAILED = "pending", "passed", "failed"


@dataclass(eq=False)
class ModelVersion:
    id: int
    content: bytes
    trials: dict = field(default_factory=lambda: dict.fromkeys(LADDER_RULES, PENDING))
    deadline_status: str | None = None
    """The status on `TOURNAMENT_RULES` that counts for the entry, once the deadline has passed."""

    @property
    def is_ready(self):
        return PASSED in self.trials.values()

    @property
    def is_pending(self):
        return PENDING in self.trials.values()

    @property
    def entry_status(self):
        return self.deadline_status or self.trials[TOURNAMENT_RULES]

    def repeat_failed_trials(self):
        self.trials = {rules: PENDING if status == FAILED else status for rules, status in self.trials.items()}

    def finish_trials(self, failing_rules):
        for rules in LADDER_RULES:
            if self.trials[rules] == PENDING:
                self.trials[rules] = FAILED if rules in failing_rules else PASSED
        if self.deadline_status == PENDING:
            self.deadline_status = self.trials[TOURNAMENT_RULES]


@dataclass(eq=False)
class ModelBot:
    id: int
    name: str
    versions: list = field(default_factory=list)
    ladder_preferences: list = field(default_factory=list)
    """Most preferred first. Retiring clears it."""
    entry_preferences: list = field(default_factory=list)
    is_deleted: bool = False

    @property
    def playing_id(self):
        ready_ids = (version.id for version in self.ladder_preferences if version.is_ready)
        return None if self.is_deleted else next(ready_ids, None)

    def prefer_version(self, version):
        self.hold_version(version)
        self.ladder_preferences.insert(0, version)
        self.entry_preferences.insert(0, version)

    def hold_version(self, version):
        self.ladder_preferences = [other for other in self.ladder_preferences if other is not version]
        self.entry_preferences = [other for other in self.entry_preferences if other is not version]


@dataclass
class ModelEntry:
    bot: ModelBot
    fixed_version: ModelVersion | None
    frozen_candidates: list | None = None
    frozen_names: tuple | None = None

    @property
    def candidates(self):
        """The versions that can still become the entry, most preferred first."""
        versions = self.frozen_candidates
        if versions is None:
            versions = [self.fixed_version] if self.fixed_version else self.bot.entry_preferences
        return [version for version in versions if version.entry_status != FAILED]

    @property
    def is_pending(self):
        return bool(self.candidates) and self.candidates[0].entry_status == PENDING

    @property
    def version(self):
        """The best candidate that passed, or else the best pending one, or None."""
        passed_versions = [version for version in self.candidates if version.entry_status == PASSED]
        return next(iter(passed_versions or self.candidates), None)

    def freeze_state(self, owner_name):
        self.frozen_candidates, self.frozen_names = self.candidates, (self.bot.name, owner_name)
        for version in self.bot.versions:
            version.deadline_status = version.trials[TOURNAMENT_RULES]

    def unfreeze_state(self):
        self.frozen_candidates = self.frozen_names = None
        for version in self.bot.versions:
            version.deadline_status = None
