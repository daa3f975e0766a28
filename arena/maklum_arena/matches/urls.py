"""URLs of the match pages."""

from django.urls import path

from maklum_arena.matches.views import download_match, list_matches, show_match

urlpatterns = [
    path("matches/", list_matches, name="matches"),
    path("matches/<int:pk>/", show_match, name="match"),
    path("matches/<int:pk>/download/", download_match, name="match-download"),
]
