"""The URL of the page for playing a house bot."""

from django.urls import path

from maklum_arena.play.views import show_play_page

urlpatterns = [path("play/", show_play_page, name="play")]
