"""Erases the copies of a deleted account's names that other tables contain."""

from allauth.socialaccount.models import SocialAccount
from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db.models import CharField, Q
from django.db.models.functions import Cast

from maklum_arena.bots.services.entry_retention import erase_entry_names
from maklum_arena.common.audit import erase_personal_data
from maklum_arena.models import Match, User, Version


def erase_names(user: User) -> None:
    """Rows are selected by reference to `user` and not by text, so former names are erased too."""
    user.username_reservations.all().delete()
    SocialAccount.objects.filter(user=user).delete()
    erase_personal_data(user)
    erase_entry_names(user)
    _erase_admin_history(user)
    _erase_void_reasons(user)
    sessions = Session.objects.iterator()
    session_keys = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=session_keys).delete()


def _erase_admin_history(user: User) -> None:
    for rows in (User.objects.filter(pk=user.pk), user.bots.all(), Version.objects.filter(bot__owner=user)):
        LogEntry.objects.filter(
            content_type=ContentType.objects.get_for_model(rows.model),
            object_id__in=rows.annotate(text_id=Cast("pk", CharField())).values("text_id"),
        ).update(object_repr=user.username)


def _erase_void_reasons(user: User) -> None:
    # A fault's cause can quote a bot's name or files, and older reasons name the staff member who voided a match.
    history = LogEntry.objects.filter(user=user, content_type=ContentType.objects.get_for_model(Match))
    match_ids = [int(object_id) for object_id in history.values_list("object_id", flat=True) if object_id]
    voided_by_user = Q(pk__in=match_ids, void_reason__startswith="Voided by ")
    Match.objects.filter(Q(sides__bot__owner=user) | voided_by_user, status=Match.Status.VOID).update(
        void_reason="The reason was erased with a deleted account."
    )
