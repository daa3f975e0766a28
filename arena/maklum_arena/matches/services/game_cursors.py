"""Orders finished matches for the `cursor` parameter of the game stream.

Neither an id nor a timestamp can do that: a transaction may commit after a reader has passed its value. Instead,
matches get consecutive indexes after they have committed, under one lock. Storing a result does not take that lock.
"""

from django.db import transaction
from django.db.models import Q

from maklum_arena.models import Match, StreamCounter

_BATCH_SIZE = 200


def assign_stream_indexes() -> None:
    """Index the matches that have finished or been revealed since the last call, in completion order."""
    finished_matches = Match.objects.filter(status=Match.Status.FINISHED)
    for condition in (
        Q(completion_index=None),
        Q(publication_index=None) & ~Q(audience=Match.Audience.STAFF),
    ):
        unindexed_matches = finished_matches.filter(condition).order_by("finished_at", "pk")
        while unindexed_matches.exists():
            with transaction.atomic():
                counter = StreamCounter.objects.select_for_update().get_or_create(pk=1)[0]
                # A match that another transaction has locked is left for the next call, which rules out a deadlock.
                matches = list(unindexed_matches.select_for_update(skip_locked=True, no_key=True)[:_BATCH_SIZE])
                if not matches:
                    break
                for match in matches:
                    counter.last_index += 1
                    match.completion_index = match.completion_index or counter.last_index
                    match.publication_index = None if match.audience == Match.Audience.STAFF else counter.last_index
                Match.objects.bulk_update(matches, ["completion_index", "publication_index"])
                counter.save()
