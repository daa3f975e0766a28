"""The codes with which students join a team."""

from django.db import models

from maklum_arena.models.courses import Team


class TeamCode(models.Model):
    """Visible only to the team's members and course staff, because a member can read the team's source code."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="code")
    value = models.CharField(max_length=16, unique=True)

    def __str__(self) -> str:
        return f"team {self.pk}"
