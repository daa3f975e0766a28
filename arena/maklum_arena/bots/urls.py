"""URLs of the bot and version pages."""

from django.urls import path

from maklum_arena.bots.views.activity import mark_activity_read
from maklum_arena.bots.views.bots import delete_bot, edit_bot, retire_bot, show_bot, show_owner
from maklum_arena.bots.views.course_bots import list_course_bots
from maklum_arena.bots.views.trial_queue import list_waiting_trials
from maklum_arena.bots.views.versions import (
    cancel_trials,
    choose_version,
    download_source,
    restore_bot,
    retry_trials,
    show_version,
    upload_version,
)

urlpatterns = [
    path("courses/<slug:slug>/bots/", list_course_bots, name="course-bots"),
    path("upload/", upload_version, name="upload"),
    path("queue/trials/", list_waiting_trials, name="waiting-trials"),
    path("versions/<int:pk>/", show_version, name="version"),
    path("versions/<int:pk>/source/", download_source, name="version-source"),
    path("versions/<int:pk>/choose/", choose_version, name="version-choose"),
    path("versions/<int:pk>/retry/", retry_trials, name="version-retry"),
    path("versions/<int:pk>/cancel-trial/", cancel_trials, name="version-cancel-trial"),
    path("bots/<int:pk>/restore/", restore_bot, name="bot-restore"),
    path("bots/<int:pk>/", show_bot, name="bot"),
    path("bots/<int:pk>/settings/", edit_bot, name="bot-settings"),
    path("bots/<int:pk>/retire/", retire_bot, name="bot-retire"),
    path("bots/<int:pk>/delete/", delete_bot, name="bot-delete"),
    path("bots/<int:pk>/activity/read/", mark_activity_read, name="bot-activity-read"),
    path("people/<str:username>/", show_owner, name="owner"),
]
