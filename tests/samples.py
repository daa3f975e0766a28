"""A password and some small bots that many tests use."""

PASSWORD = "seven seeds a pit"

GREEDY = """
from maklum_engine import run

def choose(position):
    return max(position.legal_pits(), key=lambda pit: position.play(pit).lead(position.seat))

run(choose)
"""

VERBOSE = """
from maklum_engine import run

def choose(position):
    print("private log <script>")
    return position.legal_pits()[0], "private comment"

run(choose)
"""

CRASHING = """
from maklum_engine import run

def choose(position):
    raise RuntimeError("private traceback")

run(choose)
"""

# Slow enough for a test to interrupt its match, but far below its time limit.
SLOW = GREEDY.replace("    return", "    __import__('time').sleep(0.004)\n    return")
