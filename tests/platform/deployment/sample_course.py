"""Builds a graded course through the documented API of a live site, and reads it back."""

import io
import json
import zipfile

from tests.live_site import upload_and_wait, wait_until
from tests.samples import GREEDY

ROSTER = "student_id,name,email,section,team,username\n0670001,=หนึ่ง,s1@example.org,1,Owls,student\n0670002,Two,,2,,\n"
MEMBER_FIELDS = "student_id", "name", "email", "section", "role"


def send_request(api, method, path, expected_status=200, **options):
    response = api.request(method, path, **options)
    assert response.status_code == expected_status, response.text
    return response.json()


def create_graded_course(site):
    """Return the arguments of `fetch_course_state` after the site."""
    tokens = site.add_user("teacher", "--admin"), site.add_user("student")
    teacher, student = map(site.create_api_client, tokens)
    slug = send_request(teacher, "POST", "courses", 201, json={"name": "AI 101"})["slug"]
    for dry_run, member_count in ("true", 1), ("false", 3):
        upload = {"files": {"file": ("class.csv", ROSTER)}, "data": {"dry_run": dry_run}}
        send_request(teacher, "POST", f"courses/{slug}/roster", **upload)
        members = send_request(teacher, "GET", f"courses/{slug}/members")["items"]
        assert len(members) == member_count
    assert [members[1][name] for name in MEMBER_FIELDS] == ["0670001", "=หนึ่ง", "s1@example.org", "1", "student"]

    opponent_id = upload_and_wait(teacher, "reference", GREEDY, course=slug)["id"]
    # Equal deterministic bots draw every pair.
    checks = [{"opponent": opponent_id, "min_score": min_score, "points": 4} for min_score in (0.5, 0.6)]
    fields = {"name": "Search", "deadline": "2100-01-01T00:00:00Z", "rules": "maklum", "pairs": 1, "checks": checks}
    path = f"assignments/{send_request(teacher, 'POST', f'courses/{slug}/assignments', 201, json=fields)['id']}"
    send_request(teacher, "POST", f"{path}/starter", files={"file": ("bot.py", "# เริ่ม\n")})
    version_id = upload_and_wait(student, "homework", GREEDY, course=slug)["id"]
    send_request(student, "POST", f"{path}/submissions", 201, json={"version": version_id})
    wait_until(lambda: teacher.get(f"{path}/grades").json()["items"][0]["status"] == "graded")
    grades = teacher.get(f"{path}/grades").json()["items"]
    assert [[grade[name] for name in ("student_id", "status", "points", "scores")] for grade in grades] == [
        ["0670001", "graded", 4, [0.5, 0.5]],
        ["0670002", "missing", 0, [None, None]],
    ]

    send_request(teacher, "POST", f"{path}/extensions", 201, json={"section": "2", "deadline": "2100-02-01T00:00:00Z"})
    send_request(teacher, "PUT", f"{path}/overrides/{members[2]['id']}", json={"points": 1.5, "reason": "Oral exam"})
    send_request(teacher, "POST", f"{path}/release")
    return tokens, slug, path


def fetch_course_state(site, tokens, slug, assignment_path):
    teacher, student = map(site.create_api_client, tokens)
    paths = [
        f"courses/{slug}{suffix}" for suffix in ("", "/members", "/teams", "/claim-links", "/grades.csv", "/audit")
    ]
    suffixes = "", "/starter", "/grades", "/grades.csv?format=canvas", "/submissions", "/extensions"
    paths += [assignment_path + suffix for suffix in suffixes]
    (check, _second_check) = student.get(f"{assignment_path}/submissions").json()["items"][0]["checks"]
    paths += [f"matches/{check[name]}" for name in ("match", "practice_match")]
    archive = zipfile.ZipFile(io.BytesIO(teacher.get(f"{assignment_path}/submissions.zip").content))
    state = {name: archive.read(name) for name in archive.namelist()}
    for path in paths:
        for role, response in ("teacher", teacher.get(path).raise_for_status()), ("student", student.get(path)):
            text = response.text.replace(site.url, "")
            # JSON is parsed, because PostgreSQL reorders the keys of a stored object.
            state[role, path] = json.loads(text) if "json" in response.headers["Content-Type"] else text
    return state
