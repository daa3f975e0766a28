"""URLs of the gradebook's pages."""

from django.urls import path

from maklum_arena.gradebook import views

urlpatterns = [
    path("courses/<slug:slug>/gradebook/", views.show_gradebook, name="course-gradebook"),
    path("courses/<slug:slug>/gradebook/export/", views.export_course_grades, name="course-export"),
    path("assignments/<int:pk>/grades/", views.show_grades, name="assignment-grades"),
    path("assignments/<int:pk>/grades/export/", views.export_assignment_grades, name="assignment-export"),
    path("assignments/<int:pk>/submissions.zip", views.download_sources, name="assignment-sources"),
    path("assignments/<int:pk>/regrade/", views.regrade_submissions, name="assignment-regrade"),
    path("assignments/<int:pk>/release/", views.release_grades, name="assignment-release"),
    path("assignments/<int:pk>/release/withdraw/", views.withdraw_release, name="assignment-withdraw-release"),
    path("assignments/<int:pk>/grades/<int:member_id>/", views.show_student_grade, name="student-grade"),
    path("assignments/<int:pk>/grades/<int:member_id>/regrade/", views.regrade_submissions, name="student-regrade"),
    path("assignments/<int:pk>/grades/<int:member_id>/remove-override/", views.remove_override, name="remove-override"),
]
