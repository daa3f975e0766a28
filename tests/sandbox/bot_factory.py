"""Builds test bots through the real upload path, and plays games with them."""

import io
import secrets
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from maklum_engine.referee.match import play_leg
from maklum_engine.referee.probe import query_position
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.sowing import SOUTH, create_initial_state
from maklum_engine.terms import Clock, Terms
from maklum_sandbox.intake import read_upload
from maklum_sandbox.sandbox import Sandbox
from tests.engine.referee.opponents import FirstPitPlayer
from tests.requirements import ROOT, require_dependency

BOTS_DIRECTORY = ROOT / "tests/bots"
KITS_DIRECTORY = ROOT / "platform/maklum_platform/kits"
LONG_CLOCK = Clock(20_000, 20)
"""For tests that are not about time, so that a busy machine cannot fail them."""
SHORT_CLOCK = Clock(200, 0)


def create_source(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    buffer.seek(0)
    return read_upload(buffer, "bot.zip")


def wait_until(predicate, timeout_seconds=30):
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


def play_test_leg(bot, opponent=None, game_count=1, clock=LONG_CLOCK):
    """Play one leg with `bot` as South."""
    return play_leg((bot, opponent or FirstPitPlayer()), 0, [TRADITIONAL_START] * game_count, Terms(clock=clock))


def query_first_choice(bot, clock=LONG_CLOCK):
    terms = Terms(clock=clock)
    return query_position(bot, terms, create_initial_state(TRADITIONAL_START, terms.rules.switches), SOUTH)


@dataclass
class BotFactory:
    sandbox: Sandbox
    parent_directory: Path

    def build_bot(self, files):
        return self.build_source(create_source(files))

    def build_source(self, source):
        require_dependency(
            source.language in self.sandbox.list_languages(), f"{source.language} on {self.sandbox.name}"
        )
        directory = self.parent_directory / secrets.token_hex(4)
        return self.sandbox.build_source(source, directory), directory, source.language

    def build_or_fail(self, files):
        build, directory, language = self.build_bot(files)
        assert build.failure is None, build.log
        return directory, language

    def get_player_factory(self, files):
        return self.sandbox.get_player_factory(*self.build_or_fail(files))

    def create_bot(self, name, data=b""):
        """Return a player factory for the bot `name` of tests/bots, with `data` in the file `data`."""
        return self.get_player_factory({name: (BOTS_DIRECTORY / name).read_bytes(), "data": data})

    def create_launcher(self, name, data=b""):
        return self.sandbox.create_launcher(
            *self.build_or_fail({name: (BOTS_DIRECTORY / name).read_bytes(), "data": data})
        )
