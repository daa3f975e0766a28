"""A ladder's revision also tells the scheduler whether somebody is waiting for the next refit.

An ordinary result adds 1, and is refitted in a batch. An urgent change adds more than any batch can.
"""

from django.db.models import F

from maklum_arena.models import Ladder

_URGENT_INCREMENT = 1 << 20


def increment_revision(ladder_id: int, *, is_urgent: bool) -> None:
    """This locks the ladder's row until the transaction ends."""
    Ladder.objects.filter(pk=ladder_id).update(revision=F("revision") + (_URGENT_INCREMENT if is_urgent else 1))


def needs_urgent_refit(ladder: Ladder) -> bool:
    return not ladder.fitted_revision or ladder.revision - ladder.fitted_revision >= _URGENT_INCREMENT
