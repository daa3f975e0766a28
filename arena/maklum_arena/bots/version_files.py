"""What a version's page shows of its manifest: the entry, and the files that were used and excluded."""

from typing import NamedTuple

from django.http import Http404
from django.utils.translation import gettext_lazy as _

from maklum_arena.common.permissions import RequestUser, can_read_source, require_bot_manager
from maklum_arena.models import Version
from maklum_sandbox.intake.manifest import ExclusionReason, Manifest

_REASON_LABELS = {
    ExclusionReason.HIDDEN: _("Hidden file or directory"),
    ExclusionReason.SYSTEM_FILE: _("Made by the operating system or an editor"),
    ExclusionReason.ENVIRONMENT: _("Virtual environment"),
    ExclusionReason.BUILD_OUTPUT: _("Build output"),
    ExclusionReason.IDE: _("IDE settings"),
    ExclusionReason.UNUSED_LIBRARY: _("A package that the bot does not import"),
    ExclusionReason.PROVIDED_LIBRARY: _("The site provides this library"),
    ExclusionReason.REPLAY: _("Saved replay"),
    ExclusionReason.RECORD: _("A match record, and no source file reads JSON"),
}


class UsedFile(NamedTuple):
    path: str
    is_test: bool


class ExcludedFile(NamedTuple):
    path: str
    reason: ExclusionReason
    file_count: int

    @property
    def reason_label(self) -> str:
        return str(_REASON_LABELS[self.reason])


class VersionFiles(NamedTuple):
    """The paths of used files are those that the build saw."""

    entry: str
    used: list[UsedFile]
    excluded: list[ExcludedFile] | None
    """None if the manifest does not record them."""


def require_source_reader(user: RequestUser, version: Version) -> None:
    if not can_read_source(user, version):
        require_bot_manager(user, version.bot)
        raise Http404  # The owner has deleted the bot.


def describe_version_files(version: Version) -> VersionFiles | None:
    """File names are private: show the result only to those who may read the source."""
    if not version.manifest:
        return None
    manifest = Manifest.from_json(version.manifest)
    renames, test_files = manifest.recipe.renames, set(manifest.test_files)
    return VersionFiles(
        renames.get(manifest.entry, manifest.entry),
        [UsedFile(renames.get(file.path, file.path), file.path in test_files) for file in manifest.files],
        None if manifest.exclusions is None else [ExcludedFile(*exclusion) for exclusion in manifest.exclusions],
    )
