"""The protocol loop that runs a `choose` function as a bot."""

import sys
import time
from collections.abc import Callable

from maklum_engine import protocol
from maklum_engine.position import Position
from maklum_engine.rules import Ruleset

_deadline = float("inf")


def time_left() -> float:
    """Return the seconds currently remaining on your clock for this game."""
    return _deadline - time.process_time()


def run(choose: Callable[[Position], int | tuple[int, object]]) -> None:
    """Answer requests until standard input ends. `choose` returns a pit, or a pit and a comment for the replay."""
    global _deadline
    rules = Ruleset()
    if sys.stdin.isatty():
        print("The bot is waiting for a referee. To see it play, run: maklum play . house:greedy", file=sys.stderr)
    for line in sys.stdin:
        match tokens := line.split():
            case ["choose", *_]:
                position, ms_left = protocol.parse_request(tokens, rules)
                _deadline = time.process_time() + ms_left / 1000
                answer = choose(position)
                if isinstance(answer, tuple):
                    _write_answer(f"sow {answer[0]} {' '.join(str(answer[1]).split())}")
                else:
                    _write_answer(f"sow {answer}")
            case ["maklum", *_]:
                rules = protocol.parse_handshake(tokens)
                _write_answer("ready")


def _write_answer(answer: str) -> None:
    # The leading newline terminates any partial line of debug output.
    sys.stdout.write(f"\n{answer}\n")
    sys.stdout.flush()
