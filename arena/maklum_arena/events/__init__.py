"""Declares the views whose content is pushed to clients as server-sent events."""
