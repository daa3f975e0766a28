"""Bots and finished matches for page tests, stored without a worker or a sandbox."""

from dataclasses import replace
from uuid import uuid4

from maklum_arena.matches.services.lifecycle import create_match, store_result
from maklum_arena.models import Bot, Ladder, Match, User, Version
from maklum_engine.games import FORFEIT_STORES, Ending
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from tests.arena.factories import create_client

PHONE_VIEWPORT = {"width": 375, "height": 667}


def create_version(owner_name, bot_name, *, held=False):
    """A ready version, which is its bot's playing version unless it is `held`."""
    owner = User.objects.get_or_create(username=owner_name)[0]
    bot = Bot.objects.get_or_create(owner=owner, name=bot_name)[0]
    version = bot.versions.create(
        number=bot.versions.count() + 1, language="python", sha256=uuid4().hex, status=Version.Status.READY, held=held
    )
    if not held:
        bot.playing = version
        bot.save()
    return version


def store_match(first, second, players=("greedy", "random"), *, ladder=None, forfeits=None, **terms):
    """A match of two versions, played by the house bots in `players`.

    `forfeits` maps a game's number to the offender (0 for `first`, 1 for `second`) and the ending.
    """
    ladder = ladder and Ladder.objects.get(slug=ladder)
    terms = Terms(**{"pairs": 1, "seed": 1, **({"rules": ladder.ruleset} if ladder else {}), **terms})
    played = play_match(*(HOUSE_BOTS[name].entrant for name in players), terms)
    games = list(played.games)
    for number, (offender, ending) in (forfeits or {}).items():
        game = games[number - 1]
        seat = game.get_seat(offender)
        games[number - 1] = replace(game, choices=(), stores=FORFEIT_STORES[seat], ending=Ending(ending), offender=seat)
    match = create_match(Match.Kind.LADDER if ladder else Match.Kind.CHALLENGE, first, second, terms, ladder=ladder)
    store_result(match, replace(played, games=tuple(games)), 0.1)
    return match


def log_in(page, live_server, user):
    session_id = create_client(user).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session_id, "url": live_server.url}])


def get_link_targets(locator):
    return locator.evaluate_all("links => links.map((link) => link.getAttribute('href'))")


def get_lost_game_urls(match, position):
    """The replay URLs of the games that the bot at `position` lost."""
    games = enumerate(match.record.load_games(), 1)
    return [f"/matches/{match.pk}/games/{number}/" for number, game in games if game.get_lead(position) < 0]
