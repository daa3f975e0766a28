import pytest
from django.db import connection

from maklum_arena.models import Job
from maklum_arena.worker import process
from tests.arena.factories import create_user, upload_bot


@pytest.mark.django_db(transaction=True)
def test_shutdown_just_after_begin_releases_the_job(worker_process, monkeypatch):
    upload_bot(create_user())

    def begin_and_exit(*_):
        connection.cursor().execute("BEGIN")
        raise SystemExit

    monkeypatch.setattr(process, "run_job", begin_and_exit)
    with pytest.raises(SystemExit):
        worker_process.run_next_job()

    connection.close()
    assert list(Job.objects.values_list("leased_until", "fault_count")) == [(None, 0)]
