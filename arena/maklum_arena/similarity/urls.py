"""URLs of copy detection's pages."""

from django.urls import path

from maklum_arena.similarity.views import list_pairs, show_pair

urlpatterns = [
    path("assignments/<int:pk>/similarity/", list_pairs, name="assignment-similarity"),
    path("assignments/<int:pk>/similarity/<int:first_id>/<int:second_id>/", show_pair, name="similar-pair"),
]
