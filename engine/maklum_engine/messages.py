"""User-facing messages, with the text separate from its values so that it can be translated at display time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

type Translate = Callable[[str], str]


def gettext_noop(text: str) -> str:
    """Mark the literal `text` for extraction into the translation catalogue."""
    return text


@dataclass(frozen=True)
class Message:
    """`text` is a literal with `%(name)s` fields: the translation catalogue is extracted from these calls."""

    text: str
    values: Mapping[str, str | int | float] = field(default_factory=dict)

    def render(self, translate: Translate = str) -> str:
        return translate(self.text) % self.values

    def __str__(self) -> str:
        return self.render()

    def to_json(self) -> dict[str, Any]:
        """For transient data only: rewording `text` drops its translation. Persistent data uses `FailureReason`."""
        return {"text": self.text, "values": dict(self.values)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Message:
        return cls(data["text"], data["values"])


class InputError(ValueError):
    """Invalid user input. `message` states the cause."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message
