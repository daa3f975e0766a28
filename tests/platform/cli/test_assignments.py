"""`maklum submit --assignment`, against a real `maklum up`."""

_SETUP_SCRIPT = """
course = Course.objects.create(name="AI 101", slug="ai")
course.memberships.create(user=User.objects.get(username="student"), student_id="1")
"""


def test_submit_uploads_in_the_course_and_reports_receipt_checks_and_failures(maklum, live_site):
    maklum("login", live_site.url, "--token", live_site.add_user("student"))
    live_site.run_python(_SETUP_SCRIPT)
    api = live_site.create_api_client(live_site.add_user("teacher", "--admin"))
    checks = [{"opponent": "house:random", "min_score": 0, "points": 4}]
    payload = {"name": "Homework", "deadline": "2100-01-01T00:00:00Z", "rules": "maklum", "pairs": 2, "checks": checks}
    assignment_id = str(api.post("courses/ai/assignments", json=payload).json()["id"])

    output = maklum("submit", "kit", "--assignment", assignment_id).stdout

    (receipt,) = api.get(f"assignments/{assignment_id}/submissions").json()["items"]
    assert all(text in output for text in (receipt["receipt"], receipt["hash"], "0% against house:random: passed"))
    assert live_site.create_api_client().get(f"versions/{receipt['version']}").status_code == 404

    maklum.write_bot("broken.py", "return 1 // 0")
    output = maklum("submit", "broken.py", "--assignment", assignment_id, status=1).stdout
    assert "It is the one that counts" in output
    assert "ZeroDivisionError" in output
    assert "--test" in maklum.run_expecting_error("submit", "kit", "--assignment", assignment_id, "--test")
