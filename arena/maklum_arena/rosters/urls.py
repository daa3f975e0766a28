"""URLs of a course's roster, of personal links and invitations, and of the OpenID Connect login."""

from django.urls import path

from maklum_arena.rosters.oidc import views as oidc
from maklum_arena.rosters.views import claims, imports, links, members

_ROSTER = "courses/<slug:slug>/members"

urlpatterns = [
    path(f"{_ROSTER}/", members.list_members, name="course-members"),
    path(f"{_ROSTER}.csv", members.download_roster, name="course-roster-csv"),
    path(f"{_ROSTER}/import/", imports.import_roster, name="course-import"),
    path(f"{_ROSTER}/new/", members.edit_member, name="course-member-new"),
    path(f"{_ROSTER}/me/", members.show_own_member, name="course-own-member"),
    path(f"{_ROSTER}/drop/", members.change_dropped, {"is_dropped": True}, name="course-members-drop"),
    path(f"{_ROSTER}/restore/", members.change_dropped, {"is_dropped": False}, name="course-members-restore"),
    path(f"{_ROSTER}/links/", links.show_link_sheet, name="course-links"),
    path(f"{_ROSTER}/links.csv", links.download_links, name="course-links-csv"),
    path(f"{_ROSTER}/links/reissue/", links.replace_links, name="course-links-reissue"),
    path(f"{_ROSTER}/<int:pk>/", members.edit_member, name="course-member"),
    path(f"{_ROSTER}/<int:pk>/unlink/", members.unlink_account, name="course-member-unlink"),
    path(f"{_ROSTER}/<int:pk>/link.svg", links.show_qr_code, name="course-member-qr-code"),
    path(f"{_ROSTER}/<int:pk>/reissue/", links.replace_links, name="course-member-reissue"),
    path(f"{_ROSTER}/<int:pk>/password/", links.issue_password_link, name="course-member-password"),
    path("join/", claims.enter_code, name="claim-code"),
    path("join/<str:code>/", claims.claim_row, name="claim"),
    path("invitations/<int:pk>/", claims.answer_invitation, name="course-invitation"),
    path("invitations/<int:pk>/decline/", claims.decline_invitation, name="course-invitation-decline"),
    path(
        "accounts/password/student/<int:member_id>/<int:issuer_id>/<str:token>/",
        claims.reset_student_password,
        name="student-password",
    ),
    path("accounts/oidc/login/", oidc.start_login, name="oidc-login"),
    path("accounts/oidc/signup/", oidc.choose_username, name="oidc-signup"),
    path("accounts/oidc/connect/", oidc.start_connection, name="oidc-connect"),
    path("accounts/oidc/disconnect/", oidc.disconnect, name="oidc-disconnect"),
    # allauth builds the redirect URI from this name and argument.
    path(
        "accounts/oidc/callback/",
        oidc.handle_callback,
        {"provider_id": oidc.PROVIDER_ID},
        name="openid_connect_callback",
    ),
]
