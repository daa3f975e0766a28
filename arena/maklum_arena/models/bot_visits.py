"""Each author's visits to a bot's page, which determine the activity that is new to them."""

from django.db import models

from maklum_arena.models.accounts import User
from maklum_arena.models.bots import Bot


class BotVisit(models.Model):
    """The cursors are `ActivityCursor`s as JSON."""

    user = models.ForeignKey(User, models.CASCADE, related_name="bot_visits", db_index=False)
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+")
    read_cursor = models.JSONField(default=dict)
    """Activity after this cursor is listed."""
    shown_cursor = models.JSONField(default=dict)
    """The state at the latest page load. It becomes `read_cursor` when the next visit starts."""
    shown_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "bot"], name="unique_visit_per_user_and_bot")]

    def __str__(self) -> str:
        return f"user {self.user_id} on bot {self.bot_id}"
