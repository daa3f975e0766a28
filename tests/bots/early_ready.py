"""Prints `ready` before the handshake, never flushes, and uses irregular case, whitespace and line endings."""

import sys

print(" READY \r")
for line in sys.stdin:
    if line.startswith("choose"):
        pit = next(pit for pit, seeds in enumerate(line.split()[2:9], 1) if seeds != "0")
        print(f"\t Sow  {pit} \r\nsow 0")
