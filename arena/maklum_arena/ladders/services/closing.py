"""Closes a ladder: cancels its unfinished matches and computes its final standings."""

from django.db import transaction

from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import Job, Ladder, Match

VOID_REASON = "The ladder was closed."


@transaction.atomic
def close_ladder(ladder: Ladder) -> None:
    """The final standings count every result stored before this call. Closing a closed ladder changes nothing."""
    # Imported here so that a web process loads NumPy and SciPy only when it closes a ladder.
    from maklum_arena.ladders.services.ratings import refit_ladder

    # A worker that stores a result locks its job and then the ladder. The same order here avoids a deadlock.
    Job.objects.filter(match__ladder=ladder).delete()
    locked_ladder = Ladder.objects.select_for_update(no_key=True).get(pk=ladder.pk)
    if locked_ladder.fitted_revision != locked_ladder.revision:
        refit_ladder(locked_ladder)
    for match in Match.objects.filter(ladder=ladder, status__in=[Match.Status.QUEUED, Match.Status.RUNNING]):
        void_match(match, VOID_REASON)
    Ladder.objects.filter(pk=ladder.pk).update(is_open=False)
    ladder.is_open = False
