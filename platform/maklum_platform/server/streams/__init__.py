"""Serves server-sent events from the event loop. An open stream holds no thread and no database connection."""
