"""Requests every page, endpoint and download of a course in each role, and searches the responses for secrets."""

import io
import json
import zipfile
from copy import deepcopy

from django.db import transaction
from django.test import Client

from tests.arena.course_cases import COURSE_CASES, build_full_sample_course
from tests.arena.factories import create_client
from tests.arena.sample_course import LOGIN
from tests.arena.test_access import fill_placeholders


def send_request(client, case, sample):
    path = fill_placeholders(case.path, sample.names)
    if callable(case.body):
        return client.post(path, case.body(sample))
    body = fill_placeholders(json.dumps(case.body, ensure_ascii=False), sample.names) if case.body is not None else ""
    if path.startswith("/api/"):
        return client.generic(case.method, path, body, "application/json")
    return client.post(path, json.loads(body or "{}")) if case.method == "POST" else client.get(path)


def read_response(response):
    """The headers and the body, with the names and contents of an archive's files."""
    content = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"\n".join(name.encode() + b"\n" + archive.read(name) for name in archive.namelist())
    return f"{response.headers}\n{content.decode(errors='replace')}"


def test_each_course_role_gets_expected_status_and_only_authorized_secrets(run_pending_jobs):
    sample = build_full_sample_course(run_pending_jobs)
    clients = {role: create_client(user) if user else Client() for role, user in sample.users.items()}
    failures = []
    for case in COURSE_CASES:
        for role, client in clients.items():
            cookies = deepcopy(client.cookies)
            with transaction.atomic():
                response = send_request(client, case, sample)
                text = read_response(response)
                transaction.set_rollback(True)
            client.cookies = cookies

            status = LOGIN if "/login/" in response.get("Location", "") else response.status_code
            leaks = [secret for secret, roles in sample.secrets.items() if secret in text and role not in roles]
            missing_texts = [item for item in case.expected_texts if role == "instructor" and item not in text]
            if status != case.get_expected_status(role) or leaks or missing_texts:
                failures.append(f"{case.request_line} as {role}: {status}, leaks {leaks}, lacks {missing_texts}")

    assert not failures, "\n".join(failures)
