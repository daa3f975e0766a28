"""Requests every page and API endpoint as an anonymous user, another user, the bot's owner and staff."""

import json
import re
from copy import deepcopy

from django.contrib import admin
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from maklum_arena.api import api
from tests.arena.course_cases import COURSE_CASES
from tests.arena.factories import create_client, create_source_file
from tests.arena.sample_site import SECRET_SOURCE, build_sample_site

LOGIN = "login redirect"
ANYONE = 200, 200, 200, 200
USERS = LOGIN, 200, 200, 200
OWNER = LOGIN, 403, 200, 200
OWNER_POST = LOGIN, 403, 302, 302
STAFF = LOGIN, 403, 403, 200
PRIVATE = 404, 404, 200, 200
HIDDEN = 404, 404, 404, 200
API_USERS = 401, 200, 200, 200
API_OWNER = 401, 403, 200, 200

SECRETS = (SECRET_SOURCE, "private log", "private comment", "private traceback")
SOURCE, LOG, COMMENT, TRACEBACK = SECRETS


class Case:
    """A request, with the expected status for each role.

    Responses to the owner and staff must contain `expected_secrets`. No other response may contain any of SECRETS.
    """

    def __init__(self, request_line, statuses, body=None, expected_secrets=()):
        self.method, self.path = request_line.split()
        self.statuses, self.body, self.expected_secrets = statuses, body, expected_secrets


def build_match_cases(name, statuses, expected_secrets=(), expected_api_secrets=()):
    page, endpoint = f"/matches/{{{name}}}", f"/api/v1/matches/{{{name}}}"
    return [
        Case(f"GET {page}/", statuses),
        Case(f"GET {page}/download/", statuses),
        Case(f"GET {page}/games/1/", statuses, expected_secrets=expected_secrets),
        Case(f"GET {page}/games/1/embed/", (statuses[0],) * 4),
        Case(f"GET {page}/games/1/download/", statuses),
        Case(f"GET {page}/games/1/analysis/", statuses),
        Case(f"POST {page}/games/1/analysis/", statuses),
        Case(f"GET {endpoint}", statuses, expected_secrets=expected_api_secrets),
        Case(f"GET {endpoint}/record", statuses),
        Case(f"GET {endpoint}/logs", (401, *statuses[1:]), expected_secrets=expected_secrets),
        Case(f"GET {endpoint}/games/1/analysis", statuses),
        Case(f"POST {endpoint}/games/1/analysis", tuple(202 if status == 200 else status for status in statuses)),
    ]


CASES = [
    *(
        Case(f"GET {path}", ANYONE)
        for path in """
            / /healthz /queue/ /rules/ /play/ /write/ /kits/python.zip /rankings/ /rankings/masters/ /matches/
            /bots/{bot}/ /people/owner/ /versions/{version}/ /versions/{held}/ /tournaments/
            /tournaments/{finished}/ /tournaments/{finished}/rounds/ /tournaments/{finished}/chart/
            /tournaments/{finished}/details/ /tournaments/{finished}/projector/
            /tournaments/{finished}/standings.csv /tournaments/{finished}/record.json /tournaments/{hidden}/
            /accounts/inactive/ /accounts/password/forgotten/ /accounts/password/done/ /accounts/password/key/1-bad/
            /api/v1/docs /api/v1/openapi.json /api/v1/queue /api/v1/kits/c /api/v1/wheel /api/v1/house-bots
            /api/v1/ladders /api/v1/ladders/maklum/standings /api/v1/matches /api/v1/games
            /api/v1/bots/{bot} /api/v1/bots/{bot}/history /api/v1/versions/{version}
            /api/v1/bots/{bot}/lost-games
            /api/v1/versions/{version}/opponents /api/v1/tournaments /api/v1/tournaments/{hidden}
            /api/v1/tournaments/{hidden}/tables /api/v1/tournaments/{hidden}/audit
            /api/v1/tournaments/{hidden}/presentation /api/v1/tournaments/{hidden}/events
            /api/v1/tournaments/{finished}/standings.csv /api/v1/tournaments/{finished}/record
        """.split()  # noqa: SIM905
    ),
    *build_match_cases("match", ANYONE, expected_secrets=(LOG, COMMENT)),
    *build_match_cases("trial", PRIVATE, expected_secrets=(TRACEBACK,), expected_api_secrets=(TRACEBACK,)),
    *build_match_cases("private", PRIVATE),
    *build_match_cases("hidden_match", HIDDEN),
    # Accounts
    Case("GET /accounts/signup/", (200, 302, 302, 302)),
    Case("GET /accounts/login/", (200, 302, 302, 302)),
    Case("GET /accounts/logout/", (302, 200, 200, 200)),
    Case("GET /accounts/password/", USERS),
    Case("GET /setup/guess/", (404,) * 4),
    Case("POST /language/", (302,) * 4, {"language": "th"}),
    Case("GET /account/", USERS),
    Case("POST /account/delete/", (LOGIN, 302, 302, 302)),
    Case("GET /account/tokens/", USERS),
    Case("POST /account/tokens/{token}/revoke/", (LOGIN, 404, 302, 404)),
    Case("GET /api/v1/", (404,) * 4),
    Case("GET /api/v1/me", API_USERS),
    Case("PATCH /api/v1/me", API_USERS, {"username": "renamed"}),
    Case("DELETE /api/v1/me", (401, 204, 400, 400)),
    Case("GET /api/v1/tokens", API_USERS),
    Case("POST /api/v1/tokens", (401, 201, 201, 201), {"name": "script"}),
    Case("DELETE /api/v1/tokens/{token}", (401, 404, 204, 404)),
    Case("GET /wheels/maklum-0.0.1-py3-none-any.whl", (404,) * 4),
    # Bots
    Case("GET /upload/", USERS),
    Case("GET /bots/{bot}/settings/", OWNER),
    Case("POST /bots/{bot}/settings/", OWNER_POST, {"name": "renamed"}),
    Case("POST /bots/{bot}/activity/read/", (LOGIN, 403, 302, 403)),
    Case("GET /api/v1/bots/{bot}/activity", (401, 403, 200, 403)),
    Case("POST /api/v1/bots/{bot}/activity/read", (401, 403, 204, 403), {"cursor": ""}),
    Case("POST /bots/{bot}/retire/", OWNER_POST),
    Case("POST /bots/{spare}/delete/", OWNER_POST),
    Case("GET /versions/{failed}/", ANYONE, expected_secrets=(TRACEBACK,)),
    Case("GET /versions/{version}/source/", OWNER, expected_secrets=(SOURCE,)),
    Case("POST /versions/{held}/choose/", OWNER_POST),
    Case("POST /versions/{failed}/retry/", (LOGIN, 403, 403, 302)),
    Case("POST /versions/{failed}/cancel-trial/", (LOGIN, 403, 403, 302)),
    Case("POST /bots/{bot}/restore/", (LOGIN, 403, 403, 302)),
    Case("POST /api/v1/versions/{failed}/retry", (401, 403, 403, 200)),
    Case("POST /api/v1/versions/{failed}/cancel-trial", (401, 403, 403, 400)),
    Case("POST /api/v1/bots/{bot}/restore", (401, 403, 403, 400)),
    Case("POST /api/v1/bots/new/versions", (401, 201, 201, 201), create_source_file),
    Case("GET /api/v1/bots?owner=owner", ANYONE, expected_secrets=(TRACEBACK,)),
    Case("PATCH /api/v1/bots/{bot}", API_OWNER, {"name": "renamed"}),
    Case("DELETE /api/v1/bots/{spare}", (401, 403, 204, 204)),
    Case("DELETE /api/v1/bots/{bot}", (401, 403, 400, 400)),
    Case("POST /api/v1/bots/{bot}/retire", API_OWNER),
    Case("GET /api/v1/versions?bot={bot}", ANYONE, expected_secrets=(TRACEBACK,)),
    Case("GET /api/v1/versions/{failed}", ANYONE, expected_secrets=(TRACEBACK,)),
    Case("GET /api/v1/versions/{version}/files", API_OWNER),
    Case("GET /api/v1/versions/{version}/source", API_OWNER, expected_secrets=(SOURCE,)),
    Case("POST /api/v1/versions/{held}/choose", API_OWNER),
    # Challenges and private tests
    Case("GET /queue/trials/", USERS),
    Case("GET /versions/{house}/challenge/", USERS),
    Case("POST /versions/{held}/compare/", OWNER_POST),
    Case("GET /comparisons/{comparison}/", OWNER),
    Case("POST /comparisons/{comparison}/stop/", OWNER_POST),
    Case("POST /api/v1/matches", (401, 403, 201, 201), {"versions": ["{version}", "{house}"]}),
    Case("POST /api/v1/comparisons", (401, 403, 201, 201), {"version": "{held}"}),
    Case("GET /api/v1/comparisons?version={held}", API_OWNER),
    Case("GET /api/v1/comparisons/{comparison}", API_OWNER),
    Case("POST /api/v1/comparisons/{comparison}/stop", API_OWNER),
    Case("POST /api/v1/play", ANYONE, {"bot": "greedy", "pit": 1}),
    # Tournaments
    Case("GET /tournaments/new/", STAFF),
    Case("POST /tournaments/estimate/", STAFF),
    Case("GET /tournaments/{upcoming}/manage/", STAFF),
    Case("POST /tournaments/{hidden}/reveal/", (LOGIN, 403, 403, 302)),
    Case("GET /tournaments/{hidden}/record.json", HIDDEN),
    Case("GET /tournaments/{upcoming}/enter/", USERS),
    Case("GET /tournaments/{upcoming}/entries/{entry}/", OWNER),
    Case("POST /tournaments/{upcoming}/entries/{entry}/withdraw/", OWNER_POST),
    Case("POST /api/v1/tournaments", (401, 403, 403, 201), {"name": "Cup", "format": "swiss", "versions": []}),
    Case("POST /api/v1/tournaments/{upcoming}/start", (401, 403, 403, 200)),
    Case("POST /api/v1/tournaments/{upcoming}/disqualify", (401, 403, 403, 200), {"entry": "{entry}", "dry_run": True}),
    Case("POST /api/v1/tournaments/{hidden}/rerun", (401, 403, 403, 200), {"round": 1, "dry_run": True}),
    Case("POST /api/v1/tournaments/{upcoming}/pause", (401, 403, 403, 400), {"reason": "Lunch"}),
    Case("POST /api/v1/tournaments/{upcoming}/resume", (401, 403, 403, 400), {"reason": "Lunch"}),
    Case("POST /api/v1/tournaments/{upcoming}/cancel", (401, 403, 403, 200), {"reason": "Flood"}),
    Case(
        "POST /api/v1/tournaments/{upcoming}/swiss-rounds", (401, 403, 403, 400), {"swiss_rounds": 1, "reason": "Few"}
    ),
    Case("POST /api/v1/tournaments/{hidden}/presentation/start", (401, 403, 403, 200), {"round": 1}),
    *(
        Case(f"POST /api/v1/tournaments/{{hidden}}/presentation/{command}", (401, 403, 403, 400), {"speed": 2})
        for command in ("pause", "resume", "step", "back", "speed", "skip", "stop")
    ),
    Case("POST /api/v1/tournaments/{finished}/hide", (401, 403, 403, 200)),
    Case("POST /api/v1/tournaments/{hidden}/reveal", (401, 403, 403, 200), {"round": 1}),
    Case("POST /api/v1/tournaments/{upcoming}/entries", (401, 403, 201, 201), {"bot": "{bot}", "version": "{version}"}),
    Case("GET /api/v1/tournaments/{upcoming}/entries/{entry}", API_OWNER),
    Case("GET /api/v1/tournaments/{upcoming}/entries", API_USERS),
    Case("POST /api/v1/tournaments/{upcoming}/admit", (401, 403, 403, 204), {"versions": ["{held}"]}),
    Case(
        "POST /api/v1/tournaments/{upcoming}/reinstate", (401, 403, 403, 400), {"entry": "{entry}", "reason": "Error"}
    ),
    Case("POST /api/v1/tournaments/{upcoming}/extend", (401, 403, 403, 200), {"reason": "Power cut"}),
    Case("DELETE /api/v1/tournaments/{upcoming}/entries/{entry}", (401, 403, 204, 204)),
    *(
        Case(f"GET /admin/{path}", (LOGIN, LOGIN, LOGIN, 200))
        for path in ["", *(f"arena/{model._meta.model_name}/" for model in admin.site._registry)]
    ),
]


def fill_placeholders(template, names):
    return re.sub(r"\{(\w+)\}", lambda placeholder: str(names[placeholder[1]]), template)


def send_request(client, case, names):
    path = fill_placeholders(case.path, names)
    if callable(case.body):
        return client.post(path, {"file": case.body()})
    if path.startswith("/api/"):
        body = fill_placeholders(json.dumps(case.body), names) if case.body else ""
        return client.generic(case.method, path, body, "application/json")
    return client.post(path, case.body) if case.method == "POST" else client.get(path)


def test_each_role_gets_expected_status_and_only_authorized_secrets(run_pending_jobs):
    sample_site = build_sample_site(run_pending_jobs)
    clients = {role: create_client(user) if user else Client() for role, user in sample_site.users.items()}
    failures = []
    for case in CASES:
        for (role, client), expected_status in zip(clients.items(), case.statuses, strict=True):
            cookies = deepcopy(client.cookies)
            with transaction.atomic():
                response = send_request(client, case, sample_site.names)
                text = response.getvalue().decode(errors="replace")
                transaction.set_rollback(True)
            client.cookies = cookies

            status = LOGIN if "/login/" in response.get("Location", "") else response.status_code
            disclosed_secrets = [secret for secret in SECRETS if secret in text]
            is_authorized = role in ("owner", "staff") and status == 200
            has_correct_secrets = (
                set(case.expected_secrets) <= set(disclosed_secrets) if is_authorized else not disclosed_secrets
            )
            if status != expected_status or not has_correct_secrets:
                failures.append(f"{case.method} {case.path} as {role}: {status}, disclosing {disclosed_secrets}")

    assert not failures, "\n".join(failures)


def test_match_lists_exclude_private_and_hidden_matches(run_pending_jobs):
    sample_site = build_sample_site(run_pending_jobs)
    names = sample_site.names

    for role, user in sample_site.users.items():
        client = create_client(user) if user else Client()
        match_id_sets = [
            {match["id"] for match in client.get("/api/v1/matches", {"limit": 200}).json()["items"]},
            {
                match["id"]
                for match in client.get("/api/v1/matches", {"bot": names["bot"], "limit": 200}).json()["items"]
            },
            {json.loads(line)["match"] for line in client.get("/api/v1/games").getvalue().splitlines()},
        ]
        for match_ids in match_id_sets:
            assert names["match"] in match_ids
            assert (names["private"] in match_ids) == (role in ("owner", "staff"))
            assert (names["hidden_match"] in match_ids) == (role == "staff")


def iterate_routes(resolver, prefix=""):
    for pattern in resolver.url_patterns:
        route = prefix + str(pattern.pattern).removeprefix("^" if prefix else "\0")
        yield from iterate_routes(pattern, route) if isinstance(pattern, URLResolver) else [route]


def test_every_route_has_an_access_case():
    requests = [(case.method, re.sub(r"\{\w+\}", "1", case.path).partition("?")[0]) for case in [*CASES, *COURSE_CASES]]
    covered_routes = {(method, resolve(path).route) for method, path in requests}
    # Django's admin applies one permission check to all of its routes.
    pages = {route for route in iterate_routes(get_resolver()) if not route.startswith("admin/")}
    operations = {
        (method.upper(), resolve(re.sub(r"\{\w+\}", "1", path)).route)
        for path, methods in api.get_openapi_schema(path_prefix=reverse("api:api-root"))["paths"].items()
        for method in methods
    }

    assert pages - {route for _, route in covered_routes} == set()
    assert operations - covered_routes == set()
