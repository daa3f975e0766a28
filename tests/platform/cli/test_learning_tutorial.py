"""docs/learning.md with a twentieth of the training. `scripts/soak learning` runs it in full."""

import shlex
import sys
from pathlib import Path

import pytest

from tests.platform.cli.learning_tutorial import activate_opponents, challenge_greedy, read_code_blocks, run_tutorial


def test_trained_bot_beats_greedy_on_site(maklum, live_site):
    activate_opponents(live_site)

    _, api = run_tutorial(
        maklum, live_site, "author", {"train.py": "train.py --steps 1000", "--pairs 100": "--pairs 2"}
    )

    # The site draws the starts. The bot scores over 90%, and an untrained one under 50%.
    assert challenge_greedy(api, "author", 40) >= 28


def test_untrained_bot_says_to_train(maklum):
    command = shlex.split(maklum("new", "learner", "--learning").stdout.splitlines()[1])
    # After `uv tool install`, the `python` on PATH has neither NumPy nor `maklum_engine`.
    assert (Path(command[0]).parent, command[1]) == (Path(sys.executable).parent, "learner/train.py")

    assert "Run train.py" in maklum("check", "learner", status=1).stdout


def test_learning_kit_is_python_only(maklum):
    assert "'rust'" in maklum.run_expecting_error("new", "learner", "--learning", "--language", "rust")


@pytest.mark.parametrize(("index", "expected_text"), [(0, "South won"), (1, "store")])
def test_environment_example_runs(index, expected_text, capsys):
    exec(read_code_blocks("python")[index], {})

    assert expected_text in capsys.readouterr().out
