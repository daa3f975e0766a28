"""A tournament's CPU time for each match at two sizes: `python -m benchmarks.tournament_cost [--postgres]`.

The measured round is the last but one, which has the most earlier results. Those are synthetic, and are not timed.
"""

import json
import random
import time
from dataclasses import replace

from benchmarks.temporary_site import open_temporary_site
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from maklum_engine.tournament import swiss
from maklum_engine.tournament.archive import Entry, PlayedMatch, check_tournament_record, write_tournament_record
from maklum_engine.tournament.commitment import derive_match_terms
from maklum_engine.tournament.schedule import count_planned_rounds
from maklum_engine.tournament.state import Format, Result
from tests.engine.tournament import simulation

SIZES = {Format.ROUND_ROBIN: (12, 120), Format.SWISS: (50, 500)}
VERIFIED_PAIRS = 2
SEED = "5eed" * 16
TARGET_RATIO = 2


def play_random_match(terms):
    player = simulation.RandomPlayer(random.Random(terms.seed))
    return play_match(lambda _: player, lambda _: player, terms)


def start_late_round(staff, format, entrant_count):
    from maklum_arena.models import Job, Table
    from maklum_arena.tournaments.services.audit import update_tournament
    from maklum_arena.tournaments.services.rounds import advance_rounds
    from tests.arena.tournaments.factories import start_test_tournament

    tournament = start_test_tournament(staff, format, entrant_count, name=f"{format} {entrant_count}")
    Job.objects.all().delete()
    tournament.tables.all().delete()
    state = simulation.create_tournament(format, entrant_count, swiss_window=tournament.swiss_window)
    create_result = simulation.create_random_result_factory(random.Random(1))
    for _ in range(count_planned_rounds(format, entrant_count) - 2):
        state = simulation.play_round(state, create_result)
    Table.objects.bulk_create(
        Table(
            tournament=tournament,
            round=number,
            number=pairing.table,
            first=pairing.first,
            second=pairing.second,
            results=pairing.results,
            **state.get_outcome(number, pairing)._asdict(),
        )
        for number, pairing in state.iterate_pairings()
    )
    with update_tournament(tournament):
        tournament.rounds = len(state.rounds)
        advance_rounds(tournament)


def measure_round(staff, format, entrant_count):
    """The CPU seconds for each match of storing a result, and of the round change that the last result adds."""
    from maklum_arena.jobs.services import claim_job, finish_job
    from maklum_arena.matches.services.lifecycle import store_result
    from maklum_arena.models import Match, Worker
    from maklum_arena.tournaments.services.transitions import advance_after_result

    start_late_round(staff, format, entrant_count)
    worker, durations = Worker.objects.create(lane=Worker.Lane.SLOT), []
    for _ in range(entrant_count // 2):
        job = claim_job(worker)
        match = Match.objects.prefetch_sides().get(pk=job.match_id)
        played_match = play_random_match(match.terms)
        start_time = time.process_time()
        with advance_after_result(match):
            finish_job(job)
            store_result(match, played_match, 0)
        durations.append(time.process_time() - start_time)
    store_seconds = sorted(durations)[len(durations) // 2]
    return store_seconds, (durations[-1] - store_seconds) / len(durations)


def measure_verification(format, entrant_count):
    terms, matches = Terms(pairs=VERIFIED_PAIRS), []

    def play_table(number, pairing):
        match = play_random_match(derive_match_terms(terms, SEED, number, pairing.table, 0))
        matches.append(PlayedMatch(number, pairing.table, match))
        return Result.from_match(match)

    tournament = replace(simulation.create_tournament(format, entrant_count), swiss_window=swiss.WINDOW_SIZE)
    tournament = simulation.play_all_rounds(tournament, play_table)
    entries = [Entry(f"bot{number}", None, number, f"{number:064x}") for number in range(entrant_count)]
    text = "".join(write_tournament_record("Final", tournament, terms, SEED, entries, matches))
    start_time = time.process_time()
    check_tournament_record(json.loads(text))
    return (time.process_time() - start_time) / len(matches)


def main():
    with open_temporary_site():
        from tests.arena.factories import create_user

        staff = create_user("organiser", admin=True)
        measure_round(staff, Format.SWISS, 8)  # Warms up Django's caches.
        for format, sizes in SIZES.items():
            print(f"{format}, {sizes[0]} and {sizes[1]} entrants; the target is at most {TARGET_RATIO} times")
            small, large = ((*measure_round(staff, format, size), measure_verification(format, size)) for size in sizes)
            for name, first, second in zip(("storing a result", "round change", "verify"), small, large, strict=True):
                print(f"  {name}: {first * 1000:.2f} and {second * 1000:.2f} ms a match, {second / first:.1f} times")


if __name__ == "__main__":
    main()
