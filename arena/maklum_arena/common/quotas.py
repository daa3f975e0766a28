"""Per-user limits on builds, storage, bots and challenges. Staff have no quotas."""

from datetime import timedelta

from django.db.models import QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import QuotaExceededError
from maklum_arena.common.visibility import get_authored_bots
from maklum_arena.models import Bot, Comparison, Match, SiteSettings, Upload, User, Version

_HOUR = timedelta(hours=1)
_MB = 1 << 20


def lock_user_row(user: User) -> None:
    """Serialize `user`'s requests until the transaction ends, so that concurrent ones cannot exceed a quota."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


def _get_counted_bots(user: User) -> QuerySet[Bot]:
    """The bots that `user` could delete. A team's bot counts for each member, and an archived course's for nobody."""
    return get_authored_bots(user).filter(deleted_at=None, course__archived_at=None)


def require_upload_quota(user: User) -> None:
    """Counts each upload that caused a build, and those that are being unpacked."""
    limit = SiteSettings.load().uploads_per_hour
    upload_count = Upload.objects.filter(user=user, received_at__gt=timezone.now() - _HOUR).count()
    if upload_count >= limit and not user.is_staff:
        raise QuotaExceededError(_("You can upload %(limit)d versions an hour. Try again later.") % {"limit": limit})


def require_storage_quota(user: User, size: int) -> None:
    """`size` is that of the new upload, in bytes. The stored uploads of bots that are not deleted count."""
    limit = SiteSettings.load().storage_mb_per_user
    versions = Version.objects.filter(bot__in=_get_counted_bots(user))
    used_bytes = versions.aggregate(total=Sum("size", default=0))["total"]
    if used_bytes + size > limit * _MB and not user.is_staff:
        message = _(
            "This upload would exceed your %(limit)d MB of storage, of which %(used).1f MB is used. "
            "Delete a bot, or ask staff to raise the limit."
        )
        raise QuotaExceededError(message % {"limit": limit, "used": used_bytes / _MB})


def require_bot_quota(user: User) -> None:
    limit = SiteSettings.load().bots_per_user
    if _get_counted_bots(user).count() >= limit and not user.is_staff:
        message = _("You can have %(limit)d bots. Upload to one of them, or delete one.")
        raise QuotaExceededError(message % {"limit": limit})


def require_challenge_quota(user: User) -> None:
    """A private test counts as one challenge."""
    limit = SiteSettings.load().challenges_per_hour
    window_start = timezone.now() - _HOUR
    challenge_count = Match.objects.filter(
        requester=user, kind=Match.Kind.CHALLENGE, created_at__gt=window_start
    ).count()
    challenge_count += Comparison.objects.filter(
        version__bot__in=get_authored_bots(user), created_at__gt=window_start
    ).count()
    if challenge_count >= limit and not user.is_staff:
        raise QuotaExceededError(_("You can start %(limit)d challenges an hour. Try again later.") % {"limit": limit})
