"""URLs of the editor's pages and their JSON endpoints."""

from django.urls import path

from maklum_arena.editor.views import endpoints, pages

urlpatterns = [
    path("editor/", pages.list_drafts, name="editor"),
    path("editor/drafts/", endpoints.create_draft, name="editor-drafts"),
    path("editor/drafts/<int:pk>/", pages.edit_draft, name="editor-draft"),
    path("editor/drafts/<int:pk>/delete/", pages.delete_draft, name="editor-delete"),
    path("editor/drafts/<int:pk>/download/", pages.download_draft, name="editor-download"),
    path("editor/drafts/<int:pk>/files/", endpoints.handle_files_request, name="editor-files"),
    path("editor/drafts/<int:pk>/submit/", endpoints.submit_draft, name="editor-submit"),
    path("editor/opponents/", endpoints.search_opponents, name="editor-opponents"),
    path("editor/runs/", endpoints.create_run, name="editor-runs"),
    path("editor/runs/<int:pk>/", endpoints.handle_run_request, name="editor-run"),
]
