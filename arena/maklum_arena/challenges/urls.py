"""URLs of challenges and private tests."""

from django.urls import path

from maklum_arena.challenges.views import create_challenge, show_comparison, start_comparison, stop_comparison

urlpatterns = [
    path("versions/<int:pk>/challenge/", create_challenge, name="challenge"),
    path("versions/<int:pk>/compare/", start_comparison, name="compare"),
    path("comparisons/<int:pk>/", show_comparison, name="comparison"),
    path("comparisons/<int:pk>/stop/", stop_comparison, name="comparison-stop"),
]
