"""URLs of the team pages."""

from django.urls import path

from maklum_arena.teams.views import join_team, leave_team, list_teams, show_team

urlpatterns = [
    path("courses/<slug:slug>/teams/", list_teams, name="course-teams"),
    path("courses/<slug:slug>/teams/join/", join_team, name="team-join"),
    path("courses/<slug:slug>/teams/leave/", leave_team, name="team-leave"),
    path("courses/<slug:slug>/teams/<int:pk>/", show_team, name="team"),
]
