"""Turns an upload into an immutable version, a request in the selection log, and trials."""

import secrets
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from maklum_arena.bots.services.ownership import build_upload_target
from maklum_arena.bots.services.selection import record_selection
from maklum_arena.bots.services.selection_log import lock_bots, resolve_selections
from maklum_arena.bots.services.trial_queue import request_trials
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.permissions import is_bot_author
from maklum_arena.common.quotas import lock_user_row, require_bot_quota, require_storage_quota, require_upload_quota
from maklum_arena.common.validators import clean_bot_name, reject_house_bot_name
from maklum_arena.jobs.selectors import get_supported_languages
from maklum_arena.models import Bot, Course, Upload, User, Version
from maklum_arena.models.bots import get_language_title
from maklum_arena.models.constants import SelectionAction
from maklum_engine.messages import InputError
from maklum_sandbox.intake import Source, read_upload


def upload_version(
    user: User,
    name: str,
    file: UploadedFile[Any],
    course: Course | None = None,
    *,
    hold: bool = False,
    allow_rollback: bool = True,
) -> tuple[Version, bool]:
    """Returns the version and whether it is new. The same content is the same version, with the same rating.

    In `course`, a team member uploads to the team's bot. Every version of a hidden bot is held back.
    With `allow_rollback=False`, the content of a ready version does not replace another selected version.
    """
    name = clean_bot_name(name)
    upload = _receive_upload(user, name, course, file.size or 0)
    path, bot = None, None
    try:
        source = unpack_source(file)
        # The file is saved first, so that no row names a missing file and no lock is held during the write.
        path = default_storage.save(f"uploads/{secrets.token_hex(16)}", file)
        with transaction.atomic():
            lock_user_row(user)
            bot = _get_or_create_bot(upload, name, course)
            version, created = _store_version(upload, bot, source, path, file)
            _request_version(upload, version, hold=hold or bot.is_hidden, allow_rollback=allow_rollback)
    finally:
        # Query the database, because an exception can also follow a successful commit.
        if path and not (bot and bot.versions.filter(upload=path).exists()):
            default_storage.delete(path)
        Upload.objects.filter(pk=upload.pk, is_finished=False).delete()
    return Version.objects.select_related("bot__owner").get(pk=version.pk), created


def get_replaced_version(version: Version) -> Version | None:
    """The playing or pending version that a request to play `version` would replace at once."""
    selection = resolve_selections([version.bot_id])[version.bot_id]
    selected_id = selection.pending_version_id or selection.version_id
    if version.status != Version.Status.READY or selected_id in (None, version.pk):
        return None
    return Version.objects.get(pk=selected_id)


@transaction.atomic
def _receive_upload(user: User, name: str, course: Course | None, size: int) -> Upload:
    """Check the quotas and record the time before unpacking, which is slow. Deadlines wait for the returned row."""
    lock_user_row(user)
    target = build_upload_target(user, name, course)
    require_upload_quota(user)
    if bot := target if target.pk else None:
        lock_bots([bot.pk])
    else:
        reject_house_bot_name(name)
        require_bot_quota(user)
    # A file with the size of a stored version may be a duplicate, which takes no space.
    if not (bot and bot.versions.filter(size=size).exists()):
        require_storage_quota(user, size)
    return Upload.objects.create(user=user, bot=bot, received_at=get_database_time())


def unpack_source(file: UploadedFile[Any]) -> Source:
    try:
        source = read_upload(file.open("rb"), file.name or "")
    except InputError as error:
        raise ServiceError(error.message.render(_)) from None
    # While no worker has a sandbox, no language is supported and every upload waits.
    supported_languages = get_supported_languages()
    if supported_languages and source.language not in supported_languages:
        message = _("This site cannot run %(language)s. It runs: %(supported)s.")
        titles = ", ".join(map(get_language_title, supported_languages))
        raise ServiceError(message % {"language": get_language_title(source.language), "supported": titles})
    return source


def _get_or_create_bot(upload: Upload, name: str, course: Course | None) -> Bot:
    """Returns the bot with its row locked."""
    target = build_upload_target(upload.user, name, course)
    if (bot := upload.bot or target).pk:
        lock_bots([bot.pk])
        bot.refresh_from_db()
        if bot.deleted_at:
            raise ServiceError(_("%(name)s was deleted during the upload.") % {"name": name})
        if not is_bot_author(upload.user, bot):
            raise ServiceError(_("Your team changed during the upload. Upload the file again."))
        return bot
    require_bot_quota(upload.user)
    target.save()
    return target


def _store_version(
    upload: Upload, bot: Bot, source: Source, path: str, file: UploadedFile[Any]
) -> tuple[Version, bool]:
    """The version with the content of `source`. It takes the file at `path` if it is new or its own file is lost."""
    manifest = source.manifest.to_json()
    file_fields = {"upload": path, "filename": file.name or "", "size": file.size}
    if version := bot.versions.filter(sha256=source.sha256).first():
        if not _has_stored_file(version):
            # The new file may have another archive format or layout, but the version must be built as before.
            manifest |= {key: version.manifest[key] for key in ("language", "entry", "recipe") if version.manifest}
            bot.versions.filter(pk=version.pk).update(**file_fields, manifest=manifest)
            lost_path = version.upload.name
            transaction.on_commit(lambda: default_storage.delete(lost_path), robust=True)
            version.refresh_from_db()
        return version, False
    require_storage_quota(upload.user, file.size or 0)
    version = bot.versions.create(
        number=(bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        language=source.language,
        sha256=source.sha256,
        manifest=manifest,
        created_at=upload.received_at,
        **file_fields,
    )
    return version, True


def _has_stored_file(version: Version) -> bool:
    """False also for a truncated file, and for one that could not be read when its manifest was computed."""
    try:
        return version.manifest is not None and version.upload.size == version.size
    except FileNotFoundError:
        return False


def _request_version(upload: Upload, version: Version, *, hold: bool, allow_rollback: bool) -> None:
    if request_trials(version, upload.received_at):
        Upload.objects.filter(pk=upload.pk).update(is_finished=True)
    else:  # Without a build it does not count in the quota.
        Upload.objects.filter(pk=upload.pk).delete()
    # `maklum submit --test` on unchanged files must not take the playing version off the ladders.
    if (hold and version.status == Version.Status.READY) or (not allow_rollback and get_replaced_version(version)):
        return
    action = SelectionAction.HOLD if hold else SelectionAction.PLAY
    record_selection(version.bot_id, action, version, actor=upload.user, at=upload.received_at)
