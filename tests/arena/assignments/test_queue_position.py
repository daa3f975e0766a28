from maklum_arena.jobs.services import claim_job
from maklum_arena.models import Worker
from tests.arena.assignments.factories import create_assignment
from tests.arena.assignments.test_submissions import post_version
from tests.arena.factories import create_client, create_user, upload_bot


def test_receipt_gives_the_position_of_its_trial(course, student):
    worker = Worker.objects.create(lane="slot", languages=["python"])
    upload_bot(create_user("other"))
    assignment, client = create_assignment(course), create_client(student.user)

    receipt = post_version(student, assignment, upload_bot(student.user)).json()
    assert receipt["queue_position"] == 2
    assert "data-keep-children>2<" in client.get(receipt["url"]).text

    claim_job(worker)
    assert client.get(f"/api/v1/assignments/{assignment.pk}/submissions").json()["items"][0]["queue_position"] == 1
