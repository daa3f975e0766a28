"""Uploads whose content is determined by a label, and readers of the resulting state."""

from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.ladders.selectors import get_playing_versions
from maklum_arena.models import Bot, Ladder
from tests.arena.factories import pass_trials
from tests.samples import GREEDY

CRASHES_ON_MASTERS = """
from maklum_engine import run
run(lambda position: position.legal_pits()[0 if position.rules.store_again else 99])
"""


def create_file(label, code=GREEDY):
    return SimpleUploadedFile("bot.py", f"{code}# {label}\n".encode())


def upload_content(user, label, code=GREEDY, *, hold=False):
    return upload_version(user, "mine", create_file(label, code), hold=hold)[0]


def upload_ready(user, label, *, hold=False):
    version = upload_content(user, label, hold=hold)
    pass_trials(version)
    return version


def get_playing(user):
    return Bot.objects.get(owner=user, name="mine").playing


def get_ladder_slugs(version):
    return [ladder.slug for ladder in Ladder.objects.all() if version in get_playing_versions(ladder)]
