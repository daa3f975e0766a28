from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.rosters.services.claims import format_claim_code
from tests.arena.course_factories import add_member
from tests.arena.factories import create_user
from tests.arena.sample_course import COURSE_STAFF, LOGIN, MEMBERS, ROLES, CourseCase

INSTRUCTOR = frozenset({"instructor"})
USERS = frozenset(ROLES) - {"visitor"}
PAGE, API = "/courses/{course}/members", "/api/v1/courses/{course}"


def add_samples(sample, run_pending_jobs):
    unclaimed = sample.memberships["unclaimed"]
    sample.secrets |= dict.fromkeys([unclaimed.claim_code, format_claim_code(unclaimed)], INSTRUCTOR)
    # Dropped, so that the other features' lists do not change.
    invitee = add_member(sample.course, invited_user=create_user("invitee"), dropped_at=sample.course.created_at)
    sample.names["dropped_member"] = invitee.pk


def build_upload(sample):
    return {"file": SimpleUploadedFile("list.csv", b"student_id,name\n1,New Student\n")}


def build_invitation_case(request_line, body=None):
    """No role is the invitee."""
    anonymous_status = 401 if "/api/" in request_line else LOGIN
    return CourseCase(request_line, set(), body=body, denied_status=404, statuses={"visitor": anonymous_status})


CASES = [
    CourseCase(f"GET {PAGE}/", COURSE_STAFF, expected_texts=("Fullname author", "unclaimed@example.org")),
    CourseCase(f"GET {PAGE}.csv", COURSE_STAFF, expected_texts=("Fullname author",)),
    CourseCase(f"GET {PAGE}/import/", INSTRUCTOR),
    CourseCase(f"POST {PAGE}/import/", INSTRUCTOR, body=build_upload, expected_texts=("Fullname author",)),
    CourseCase(f"POST {PAGE}/new/", INSTRUCTOR, 302, {"student_id": "1", "role": "instructor"}),
    CourseCase(f"GET {PAGE}/me/", MEMBERS),
    CourseCase(f"POST {PAGE}/drop/", INSTRUCTOR, 302, {"member": "{author_member}"}),
    CourseCase(f"POST {PAGE}/restore/", INSTRUCTOR, 302, {"member": "{dropped_member}"}),
    CourseCase(f"GET {PAGE}/links/", INSTRUCTOR, expected_texts=("Fullname unclaimed",)),
    CourseCase(f"GET {PAGE}/links.csv", INSTRUCTOR, expected_texts=("/join/",)),
    CourseCase(f"POST {PAGE}/links/reissue/", INSTRUCTOR, 302),
    CourseCase(f"GET {PAGE}/{{unclaimed_member}}/", INSTRUCTOR, expected_texts=("/join/",)),
    CourseCase(f"POST {PAGE}/{{author_member}}/unlink/", INSTRUCTOR, 302),
    CourseCase(f"GET {PAGE}/{{unclaimed_member}}/link.svg", INSTRUCTOR),
    CourseCase(f"POST {PAGE}/{{unclaimed_member}}/reissue/", INSTRUCTOR, 302),
    CourseCase(f"POST {PAGE}/{{assistant_member}}/password/", INSTRUCTOR, 302),
    CourseCase("GET /join/", ROLES),
    CourseCase("GET /join/2222-2222-2222/", ROLES, 404),
    CourseCase("GET /accounts/password/student/{author_member}/1/guess/", ROLES),
    build_invitation_case("GET /invitations/{unclaimed_member}/"),
    build_invitation_case("POST /invitations/{unclaimed_member}/decline/"),
    # The sample site has no OpenID Connect provider.
    *(CourseCase(f"GET /accounts/oidc/{name}/", ROLES, 404) for name in ("login", "signup", "callback")),
    CourseCase("POST /accounts/oidc/connect/", USERS, 404),
    CourseCase("POST /accounts/oidc/disconnect/", USERS, 302),
    CourseCase(f"POST {API}/roster", INSTRUCTOR, body=build_upload),
    CourseCase(f"GET {API}/roster.csv", COURSE_STAFF, expected_texts=("Fullname author",)),
    CourseCase(f"GET {API}/members", COURSE_STAFF, expected_texts=("Fullname author",)),
    CourseCase(f"POST {API}/members", INSTRUCTOR, 201, {"student_id": "1"}),
    CourseCase(f"GET {API}/members/me", MEMBERS),
    CourseCase(f"PATCH {API}/members/me", MEMBERS, body={"nickname": "renamed"}),
    CourseCase(f"POST {API}/members/drop", INSTRUCTOR, body={"members": ["{author_member}"]}),
    CourseCase(f"POST {API}/members/restore", INSTRUCTOR, body={"members": ["{dropped_member}"]}),
    CourseCase(f"GET {API}/members/{{author_member}}", COURSE_STAFF, expected_texts=("Fullname author",)),
    CourseCase(f"PATCH {API}/members/{{author_member}}", INSTRUCTOR, body={"role": "instructor"}),
    CourseCase(f"POST {API}/members/{{author_member}}/unlink", INSTRUCTOR),
    CourseCase(f"POST {API}/members/{{assistant_member}}/password-link", INSTRUCTOR, 400),
    CourseCase(f"GET {API}/claim-links", INSTRUCTOR, expected_texts=("/join/",)),
    CourseCase(f"POST {API}/claim-links/reissue", INSTRUCTOR, body={}),
    CourseCase("POST /api/v1/claims", USERS, 400, {"code": "2222-2222-2222"}),
    CourseCase("GET /api/v1/invitations", USERS),
    build_invitation_case("POST /api/v1/invitations/{unclaimed_member}/accept", {}),
    build_invitation_case("POST /api/v1/invitations/{unclaimed_member}/decline"),
]
