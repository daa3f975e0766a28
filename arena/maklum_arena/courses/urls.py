"""URLs of the course pages."""

from django.urls import path

from maklum_arena.courses import views

urlpatterns = [
    path("courses/", views.list_courses, name="courses"),
    path("courses/new/", views.create_course, name="course-new"),
    path("courses/<slug:slug>/", views.show_course, name="course"),
    path("courses/<slug:slug>/settings/", views.edit_course, name="course-settings"),
    path("courses/<slug:slug>/settings/ladder/", views.edit_course_ladder, name="course-ladder-settings"),
    path("courses/<slug:slug>/archive/", views.archive_course, name="course-archive"),
    path("courses/<slug:slug>/unarchive/", views.unarchive_course, name="course-unarchive"),
    path("courses/<slug:slug>/copy/", views.copy_course, name="course-copy"),
    path("courses/<slug:slug>/purge/", views.purge_course, name="course-purge"),
    path("courses/<slug:slug>/history/", views.show_course_history, name="course-history"),
]
