"""`maklum status` lists the user's course and team bots."""

from maklum_arena.accounts.services.tokens import issue_token
from tests.arena.bots.course_helpers import build_small_course, upload_ready_version


def test_status_names_the_course_the_team_and_a_hidden_bot(maklum, live_server, site):
    sample = build_small_course()
    upload_ready_version(sample.ann, "tiger", sample.course)
    upload_ready_version(sample.instructor, "boss", sample.course)

    def get_status_output(user):
        maklum("login", live_server.url, "--token", issue_token(user, "test")[1])
        return maklum("status").stdout

    assert "tiger (in ai-101, as Herons): v1 is playing" in get_status_output(sample.ben)
    assert "v1 is ready, and hidden from students" in get_status_output(sample.instructor)
