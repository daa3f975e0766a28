"""URLs of replays and analyses."""

from django.urls import path

from maklum_arena.common.shared_pages import share_page
from maklum_arena.replays.views import download_game, handle_analysis_request, show_embedded_game, show_game

urlpatterns = [
    path("matches/<int:pk>/games/<int:number>/", share_page(show_game), name="game"),
    path("matches/<int:pk>/games/<int:number>/embed/", show_embedded_game, name="game-embed"),
    path("matches/<int:pk>/games/<int:number>/download/", download_game, name="game-download"),
    path("matches/<int:pk>/games/<int:number>/analysis/", handle_analysis_request, name="game-analysis"),
]
