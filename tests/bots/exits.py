"""Exits immediately."""

raise SystemExit("no time for this")
