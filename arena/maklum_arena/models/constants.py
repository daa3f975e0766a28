"""Constants and enumerations that the models share with the packages above them."""

from enum import StrEnum

HOUSE = "house"
DELETED_PREFIX = "deleted-"
MAX_NAME_LENGTH = 40
MAX_USERNAME_LENGTH = 30


class SelectionAction(StrEnum):
    PLAY = "play"
    """An upload without `hold`, or a choice of version."""
    HOLD = "hold"
    """An upload with `hold`. It cancels the earlier PLAY requests for the same version."""
    RETIRE = "retire"
    REMOVE = "remove"
    """Staff took the bot off the ladders. Only RESTORE reverses it."""
    RESTORE = "restore"


class TrialStatus(StrEnum):
    PENDING = "pending"
    PASSED = "passed"
    FAILED = "failed"
