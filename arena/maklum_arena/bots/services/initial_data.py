"""Creates the site settings, the default ladders and the house bots."""

import hashlib

from django.contrib.auth.hashers import make_password
from django.db import transaction

from maklum_arena.common.database import get_database_time
from maklum_arena.models import Bot, Ladder, SelectionEvent, SiteSettings, User, Version
from maklum_arena.models.constants import HOUSE, SelectionAction
from maklum_engine.house.roster import HOUSE_BOTS

_DEFAULT_LADDERS = {"maklum": "Mak Lum", "masters": "Masters"}


@transaction.atomic
def create_initial_data() -> None:
    """Create the rows that are missing. Idempotent."""
    SiteSettings.load()
    for slug, name in _DEFAULT_LADDERS.items():
        Ladder.objects.get_or_create(slug=slug, defaults={"name": name, "rules": slug})
    owner, _ = User.objects.get_or_create(username=HOUSE, defaults={"password": make_password(None)})
    existing_names = set(owner.bots.values_list("name", flat=True))
    for name in (name for name in HOUSE_BOTS if name not in existing_names):
        bot = Bot.objects.create(owner=owner, name=name)
        needs_compiler = HOUSE_BOTS[name].needs_compiler
        version = Version.objects.create(
            bot=bot,
            number=1,
            language=HOUSE,
            sha256=hashlib.sha256(f"{HOUSE}:{name}".encode()).hexdigest(),
            status=Version.Status.PENDING if needs_compiler else Version.Status.READY,
        )
        if not needs_compiler:
            bot.playing = version
            bot.save()
            SelectionEvent.objects.create(bot=bot, action=SelectionAction.PLAY, version=version, at=get_database_time())
