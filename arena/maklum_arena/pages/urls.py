"""URLs of the pages that belong to no single feature."""

from django.urls import path

from maklum_arena.common.shared_pages import share_page
from maklum_arena.pages.views import check_health, show_home, show_queue, show_rules

urlpatterns = [
    path("", share_page(show_home, with_staff=True), name="home"),
    path("queue/", show_queue, name="queue"),
    path("rules/", share_page(show_rules, with_staff=True), name="rules"),
    path("healthz", check_health, name="healthz"),
]
