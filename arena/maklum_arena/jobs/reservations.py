"""Keeps match slots free for the next round of a running tournament, since a claimed match cannot be preempted."""

from django.db.models import F

from maklum_arena.models import Job, Table, Tournament, Worker


def has_slot_for_ladder() -> bool:
    """Whether one more ladder match leaves each running tournament as many slots as its current round has tables.

    Only a tournament with a match in play reserves slots, so one that is paused or stalled blocks no ladder.
    """
    leased_jobs = Job.objects.filter(leased_until__isnull=False)
    tournament_jobs = leased_jobs.filter(priority=Job.Priority.TOURNAMENT)
    if not tournament_jobs.exists():
        return True
    reserved_count = Table.objects.filter(
        tournament__in=Table.objects.filter(pending_match__in=tournament_jobs.values("match")).values("tournament"),
        tournament__status=Tournament.Status.RUNNING,
        round=F("tournament__rounds"),
        second__isnull=False,
    ).count()
    slot_count = Worker.objects.filter_live().filter(lane=Worker.Lane.SLOT).count()
    return not reserved_count or leased_jobs.filter(priority=Job.Priority.LADDER).count() + reserved_count < slot_count
