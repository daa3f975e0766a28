"""URLs of the Write a bot page and its downloads."""

from django.urls import path

from maklum_arena.authors.views import download_kit, download_wheel, show_author_guide

urlpatterns = [
    path("write/", show_author_guide, name="write"),
    path("kits/<slug:language>.zip", download_kit, name="kit"),
    path("wheels/<str:filename>", download_wheel, name="wheel"),
]
