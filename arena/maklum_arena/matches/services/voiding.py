"""Lets staff void a match that is not part of a tournament or an assignment."""

from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.permissions import require_staff
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import AuditEvent, Job, Ladder, Match, User


@transaction.atomic
def void_match_as_staff(actor: User, match: Match) -> None:
    """Void `match` and record its former status and score. Only the audit event identifies `actor`."""
    require_staff(actor)
    if match.kind == Match.Kind.TOURNAMENT:
        raise ServiceError(_("A tournament's match is played again from the tournament's own page."))
    if match.submission_id:
        raise ServiceError(_("An assignment's match is played again by a regrade in the course's gradebook."))
    # Rows are locked in a worker's order: job, match, ladder. An error below restores the job.
    Job.objects.filter(match=match).delete()
    match = Match.objects.select_for_update().get(pk=match.pk)
    if match.status == Match.Status.VOID:
        raise ServiceError(_("Match %(number)d is already void.") % {"number": match.pk})
    ladder = Ladder.objects.select_for_update(no_key=True).filter(pk=match.ladder_id or 0).first()
    if ladder and not ladder.is_open:
        message = _("Match %(number)d cannot be voided: the ladder %(ladder)s is closed, so its results are final.")
        raise ServiceError(message % {"number": match.pk, "ladder": ladder})

    score = [side.score for side in match.ordered_sides] if match.status == Match.Status.FINISHED else None
    void_match(match, "Voided by staff.")
    changes = {"status": (match.status, Match.Status.VOID), "score": (score, None)}
    record_audit_event(AuditEvent.Action.VOID, actor, match, changes, course=match.course)
