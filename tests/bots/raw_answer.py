"""Writes the bytes of its data file as every answer, and never flushes."""

import sys
from pathlib import Path

for line in sys.stdin:
    if line.startswith("maklum"):
        print("ready")
    elif line.startswith("choose"):
        sys.stdout.buffer.write(Path("data").read_bytes())
