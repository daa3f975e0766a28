"""Subscribes to every live page of a course in each role at once, so that a wrongly shared render would show."""

import re

from django.contrib.sessions.models import Session
from django.test import Client

from maklum_arena.events.regions import extract_region
from maklum_arena.models import GradeOverride
from tests.arena.course_cases import COURSE_CASES, build_full_sample_course
from tests.arena.factories import create_client
from tests.arena.test_access import fill_placeholders
from tests.event_streams import wait_for_refresh


def get_regions(client, path):
    response = client.get(path)
    page = response.text if response.status_code == 200 and not response.streaming else ""
    return {name: extract_region(page, name) for name in re.findall(r'id="([\w-]+)" data-region=', page)}


def test_each_role_receives_only_its_own_content_until_it_logs_out(asgi_server, open_stream, run_pending_jobs):
    sample = build_full_sample_course(run_pending_jobs)
    clients = {role: create_client(user) if user else Client() for role, user in sample.users.items()}
    for client in clients.values():
        client.defaults["HTTP_HOST"] = f"127.0.0.1:{asgi_server.port}"  # The projector's QR code contains the host.
    page_cases = [case for case in COURSE_CASES if case.method == "GET" and case.path.endswith("/")]
    paths = {fill_placeholders(case.path, sample.names) for case in page_cases}
    paths_by_kind = {re.sub(r"\d+", "N", path): path for path in sorted(paths)}
    live_paths = {kind: path for kind, path in paths_by_kind.items() if get_regions(clients["instructor"], path)}
    assert live_paths.keys() >= {
        "/assignments/N/",
        "/assignments/N/grades/",
        "/submissions/N/",
        "/versions/N/",
        "/matches/N/",
    }

    grade_stream = open_stream(f"/assignments/{sample.names['assignment']}/grades/", sample.users["assistant"])
    grade_stream.read_until("91.37")
    GradeOverride.objects.update(points=12.34)
    grade_stream.read_until("12.34")

    # Staff subscribe first, so theirs would be the shared render.
    session_keys = {role: user and clients[role].session.session_key for role, user in reversed(sample.users.items())}
    streams = {
        (path, role): open_stream(path, session_key=session_key)
        for path in live_paths.values()
        for role, session_key in session_keys.items()
    }
    wait_for_refresh(asgi_server)
    expected_regions = {(path, role): get_regions(clients[role], path) for path, role in streams}
    Session.objects.all().delete()
    for key, stream in streams.items():
        if not expected_regions[key]:
            assert stream.read_event().keys() == {"status"}, key
            continue
        assert stream.read_event() == {"regions": expected_regions[key]}, key
        # After the logout, a page that visitors may also read continues with their content.
        visitor_regions = expected_regions[key[0], "visitor"]
        if not visitor_regions:
            assert stream.read_event().keys() == {"status"}, key
        elif visitor_regions != expected_regions[key]:
            assert stream.read_event() == {"regions": visitor_regions}, key
