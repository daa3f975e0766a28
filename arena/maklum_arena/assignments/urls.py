"""The URLs of assignments, extensions and submissions."""

from django.urls import path

from maklum_arena.assignments.views import management, submissions

urlpatterns = [
    path("courses/<slug:slug>/assignments/new/", management.create_assignment, name="assignment-new"),
    path("assignments/<int:pk>/", submissions.show_assignment, name="assignment"),
    path("assignments/<int:pk>/starter/", submissions.download_starter_code, name="assignment-starter"),
    path("assignments/<int:pk>/edit/", management.edit_assignment, name="assignment-edit"),
    path("assignments/<int:pk>/delete/", management.delete_assignment, name="assignment-delete"),
    path("assignments/<int:pk>/extensions/", management.manage_extensions, name="assignment-extensions"),
    path(
        "assignments/<int:pk>/extensions/<int:extension_id>/revoke/",
        management.revoke_extension,
        name="assignment-revoke-extension",
    ),
    path("submissions/<int:pk>/", submissions.show_submission, name="submission"),
]
