"""The failure report for a bot's author: the reason, the last request and answer, and the tail of the log."""

from dataclasses import dataclass
from typing import Any

from maklum_engine.failure_reasons import FailureReason
from maklum_engine.messages import Message, Translate


@dataclass(frozen=True)
class Diagnosis:
    reason: FailureReason
    request: str = ""
    answer: str = ""
    log_tail: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.reason, FailureReason):
            raise TypeError(f"reason must be a FailureReason, which has a stable code, but is {self.reason!r}")

    def render(self, translate: Translate = str) -> str:
        details = (
            (self.request, Message("Request: %(line)s", {"line": self.request})),
            (self.answer, Message("Answer: %(line)s", {"line": self.answer})),
            (self.log_tail, Message("End of the log:\n%(log)s", {"log": self.log_tail})),
        )
        detail_lines = [message.render(translate) for value, message in details if value]
        return "\n".join([self.reason.render(translate), *detail_lines])

    def to_json(self) -> dict[str, Any]:
        return {
            "reason": self.reason.to_json(),
            "request": self.request,
            "answer": self.answer,
            "log_tail": self.log_tail,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Diagnosis:
        return cls(FailureReason.from_json(data["reason"]), data["request"], data["answer"], data["log_tail"])
