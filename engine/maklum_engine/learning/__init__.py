"""Environments for training bots: `batch` for speed, and `pettingzoo_env` for existing libraries."""
