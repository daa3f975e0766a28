from maklum_arena.models import Job
from tests.arena.accounts.migrations import run_data_migration


def test_queued_jobs_keep_their_priority_when_editor_runs_get_one(db):
    Job.objects.bulk_create(Job(priority=stored_value, queue_position=1) for stored_value in range(6))

    run_data_migration("shift_job_priorities")

    names = [Job.Priority(job.priority).name for job in Job.objects.order_by("pk")]
    assert names == ["TRIAL", "TOURNAMENT", "CHALLENGE", "PLACEMENT", "ANALYSIS", "LADDER"]
