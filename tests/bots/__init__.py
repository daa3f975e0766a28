"""Test bots, most of which misbehave. Each bounds its own resource use, so it is safe without a sandbox."""
