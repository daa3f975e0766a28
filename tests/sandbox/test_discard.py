import secrets
import shutil
from contextlib import closing

import docker

from maklum_engine.games import Ending
from tests.sandbox.bot_factory import KITS_DIRECTORY, BotFactory, play_test_leg


def test_discard_removes_the_volumes_of_one_build_directory(open_test_sandbox, tmp_path):
    owner = f"test-{secrets.token_hex(4)}"
    with open_test_sandbox("docker", owner) as sandbox, closing(docker.from_env()) as client:

        def count_volumes():
            return len(client.volumes.list(filters={"label": f"maklum.owner={owner}"}))

        bot_factory = BotFactory(sandbox, tmp_path)
        other_bot = bot_factory.create_bot("valid.py")
        directory, language = bot_factory.build_or_fail(
            {path.name: path.read_bytes() for path in (KITS_DIRECTORY / "c").iterdir()}
        )
        play_test_leg(sandbox.get_player_factory(directory, language), other_bot)
        assert count_volumes() == 3  # The C bot has one for its build and one for play.
        shutil.rmtree(directory)
        sandbox.discard_build(directory)
        assert count_volumes() == 1
        assert play_test_leg(other_bot)[0].ending == Ending.FINISHED
