"""URLs of the tournament pages."""

from django.urls import path

from maklum_arena.common.shared_pages import share_page
from maklum_arena.tournaments import downloads
from maklum_arena.tournaments.views.creation import create_tournament, show_estimate
from maklum_arena.tournaments.views.entries import enter_tournament, show_receipt, withdraw_entry
from maklum_arena.tournaments.views.management import manage_tournament
from maklum_arena.tournaments.views.projector import control_projector, show_projector
from maklum_arena.tournaments.views.public import (
    list_course_tournaments,
    list_tournaments,
    show_chart,
    show_details,
    show_overview,
    show_rounds,
)

urlpatterns = [
    path("tournaments/", list_tournaments, name="tournaments"),
    path("tournaments/new/", create_tournament, name="tournament-new"),
    path("tournaments/estimate/", show_estimate, name="tournament-estimate"),
    path("tournaments/<slug:slug>/", share_page(show_overview), name="tournament"),
    path("tournaments/<slug:slug>/rounds/", share_page(show_rounds), name="tournament-rounds"),
    path("tournaments/<slug:slug>/chart/", share_page(show_chart), name="tournament-chart"),
    path("tournaments/<slug:slug>/details/", show_details, name="tournament-details"),
    path("tournaments/<slug:slug>/projector/", share_page(show_projector), name="tournament-projector"),
    path("tournaments/<slug:slug>/standings.csv", downloads.download_standings, name="tournament-csv"),
    path("tournaments/<slug:slug>/record.json", downloads.download_record, name="tournament-record"),
    path("tournaments/<slug:slug>/enter/", enter_tournament, name="tournament-enter"),
    path("tournaments/<slug:slug>/entries/<int:pk>/", show_receipt, name="tournament-receipt"),
    path("tournaments/<slug:slug>/entries/<int:pk>/withdraw/", withdraw_entry, name="tournament-withdraw"),
    path("tournaments/<slug:slug>/manage/", manage_tournament, name="tournament-manage"),
    path("tournaments/<slug:slug>/reveal/", control_projector, name="tournament-reveal"),
    path("courses/<slug:slug>/tournaments/", list_course_tournaments, name="course-tournaments"),
    path("courses/<slug:slug>/tournaments/new/", create_tournament, name="course-tournament-new"),
    path("courses/<slug:slug>/tournaments/estimate/", show_estimate, name="course-tournament-estimate"),
]
