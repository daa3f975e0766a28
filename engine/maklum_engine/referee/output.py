"""Splits a bot's standard output into the expected answer and log text."""

import re

from maklum_engine.referee.log import Log

READY_PATTERN, SOW_PATTERN = (
    re.compile(rb"^[ \t\r]*+%s(?!\S)([^\n]*+)\n" % keyword, re.IGNORECASE | re.MULTILINE)
    for keyword in (b"ready", b"sow")
)
_MAX_LINE_BYTES = 8192


class Output:
    def __init__(self) -> None:
        self.log = Log()
        self.partial_line = b""
        """The current line, which has no newline yet."""
        self.is_line_too_long = False
        """Whether the current line exceeds `_MAX_LINE_BYTES`, so that its remainder goes directly to the log."""
        self.last_logged_line = b""
        """The last non-blank line that was not an answer."""

    def find_answer(self, pattern: re.Pattern[bytes], data: bytes) -> re.Match[bytes] | None:
        """Consume `data` and return the first line that matches `pattern`. Group 1 is the text after the keyword."""
        if self.is_line_too_long:
            remainder, newline, data = data.partition(b"\n")
            self.log.write(remainder + newline)
            if not newline:
                return None
            self.is_line_too_long = False
            if answer := pattern.match(self.partial_line + newline):
                self.partial_line = b""
                self.log.write(data)
                return answer
        else:
            data = self.partial_line + data
        self.partial_line = b""
        if answer := pattern.search(data):
            self._log_lines(data[: answer.start()])
            self.log.write(data[answer.end() :])
            return answer
        end = data.rfind(b"\n") + 1
        self._log_lines(data[:end])
        self.partial_line = data[end : end + _MAX_LINE_BYTES]
        if len(data) - end > _MAX_LINE_BYTES:
            self.is_line_too_long = True
            self.log.write(data[end:])
        return None

    def flush_partial_line(self) -> None:
        """Move `partial_line` to the log, so that it cannot become an answer."""
        if not self.is_line_too_long:
            self._log_lines(self.partial_line)
        self.partial_line = b""
        self.is_line_too_long = False

    def _log_lines(self, lines: bytes) -> None:
        # Drop the newline that the kits print before each answer to terminate partial debug output.
        self.log.write(lines[:-1] if lines == b"\n" or lines.endswith(b"\n\n") else lines)
        if text := lines.rstrip():
            self.last_logged_line = text[text.rfind(b"\n") + 1 :]
