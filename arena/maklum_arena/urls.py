"""The root URL configuration. Each feature package declares its own URLs."""

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from maklum_arena.api import api
from maklum_arena.common.csrf import exempt_anonymous_from_csrf

urlpatterns = [
    path("", include("maklum_arena.pages.urls")),
    path("", include("maklum_arena.ladders.urls")),
    path("", include("maklum_arena.bots.urls")),
    path("", include("maklum_arena.matches.urls")),
    path("", include("maklum_arena.replays.urls")),
    path("", include("maklum_arena.play.urls")),
    path("", include("maklum_arena.challenges.urls")),
    path("", include("maklum_arena.tournaments.urls")),
    path("", include("maklum_arena.accounts.urls")),
    path("", include("maklum_arena.editor.urls")),
    path("", include("maklum_arena.courses.urls")),
    path("", include("maklum_arena.gradebook.urls")),
    path("", include("maklum_arena.similarity.urls")),
    path("", include("maklum_arena.assignments.urls")),
    path("", include("maklum_arena.rosters.urls")),
    path("", include("maklum_arena.teams.urls")),
    path("", include("maklum_arena.authors.urls")),
    path("language/", login_not_required(exempt_anonymous_from_csrf(set_language)), name="set_language"),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
]

handler400 = "maklum_arena.common.errors.handle_bad_request"
handler403 = "maklum_arena.common.errors.handle_forbidden"
handler404 = "maklum_arena.common.errors.handle_not_found"
handler500 = "maklum_arena.common.errors.handle_server_error"
