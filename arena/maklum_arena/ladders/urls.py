"""URLs of the rankings."""

from django.urls import path

from maklum_arena.common.shared_pages import share_page
from maklum_arena.ladders.views import show_course_rankings, show_rankings

urlpatterns = [
    path("rankings/", share_page(show_rankings, with_staff=True), name="rankings"),
    path("rankings/<slug:slug>/", share_page(show_rankings, with_staff=True), name="ladder"),
    path("courses/<slug:slug>/rankings/", show_course_rankings, name="course-ladder"),
]
