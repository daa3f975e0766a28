"""The Docker backend: a new restricted container for each bot and leg."""
