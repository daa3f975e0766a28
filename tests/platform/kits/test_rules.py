"""Compares each kit's rules with every ordinary turn in the vectors, and with the engine on all rulesets.

A driver reads lines of five switches, 16 cups, a player and a pit, and prints the cups and the next player.
"""

import itertools
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from maklum_engine import Position, Ruleset
from maklum_platform.starter_kits import write_kit
from tests.requirements import VECTORS, require_dependency

NOBODY = 2
COMMANDS = {
    "javascript": ["node driver.js"],
    "typescript": ["node driver.ts"],
    "go": ["go build -o driver driver.go rules.go", "./driver"],
    "c": ["gcc -Wall -Wextra -Werror -o driver driver.c rules.c", "./driver"],
    "cpp": ["g++ -Wall -Wextra -Werror -o driver driver.cpp rules.cpp", "./driver"],
    "rust": ["rustc --edition 2024 driver.rs", "./driver"],
    "java": ["javac Driver.java Rules.java", "java -cp . Driver"],
}


def parse_absolute_state(request):
    _, seat, *cups, _, _, _ = request.split()
    cups = [int(seeds) for seeds in cups]
    return [*cups, 0] if seat == "south" else [*cups[8:], *cups[:8], 1]


def iterate_vector_turns():
    """Yield `(inputs, expected)` for each turn. For a game's last turn, the vectors contain only the stores."""
    for game in VECTORS:
        switches = Ruleset.parse(game["rules"])[1:]
        requests = [seat_requests[0] for seat_requests in game["requests"]]
        for choice, request, next_request in itertools.zip_longest(game["choices"], requests, requests[1:]):
            if " turn " in request:
                final_values = {7: game["stores"][0], 15: game["stores"][1], 16: NOBODY}
                expected = dict(enumerate(parse_absolute_state(next_request))) if next_request else final_values
                yield [*switches, *parse_absolute_state(request), choice[1]], expected


def iterate_engine_turns():
    rng = random.Random(1)
    for switches in itertools.product((False, True), repeat=5):
        position = Position.start(Ruleset(False, *switches))
        while not position.over:
            pit = rng.choice(position.legal_pits())
            inputs = [*switches, *position.state[:17], pit]
            position = position.play(pit)
            yield inputs, dict(enumerate([*position.state[:16], NOBODY if position.over else position.seat]))


@pytest.mark.parametrize("language", COMMANDS)
def test_kit_rules_match_engine(language, tmp_path):
    require_dependency(shutil.which(tool := COMMANDS[language][0].split()[0]), tool)
    write_kit(language, tmp_path)
    shutil.copytree(Path(__file__).parent / "drivers", tmp_path, dirs_exist_ok=True)
    turns = [*iterate_vector_turns(), *iterate_engine_turns()]
    lines = "".join(" ".join(str(int(value)) for value in inputs) + "\n" for inputs, _ in turns)
    for command in COMMANDS[language]:
        result = subprocess.run(
            command.split(),
            cwd=tmp_path,
            input=lines,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            timeout=120,
        )
    assert len(turns) > 1000
    for (inputs, expected), output_line in zip(turns, result.stdout.splitlines(), strict=True):
        values = [int(value) for value in output_line.split()]
        assert {index: values[index] for index in expected} == expected, inputs
