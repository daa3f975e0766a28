"""Replaces a general failure reason by one that names the cause and the change to make."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_sandbox.build_runner import COMPILE_ERROR, Build
from maklum_sandbox.diagnoses.locations import find_error_locations, truncate_log
from maklum_sandbox.diagnoses.missing_files import explain_missing_name
from maklum_sandbox.diagnoses.static_data import read_static_data_size
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.intake.paths import quote_name
from maklum_sandbox.intake.project import HEADER_SUFFIXES
from maklum_sandbox.languages import Language
from maklum_sandbox.languages.definition import DiagnosisRule
from maklum_sandbox.limits import BOT_LIMITS, MB

_TIMEOUTS = (FailureType.HANDSHAKE_TIMEOUT, FailureType.ANSWER_TIMEOUT)
_CRASHES = (FailureType.EXITED, FailureType.KILLED_BY_SIGNAL)
_TRIGGERS = {
    FailureType.READS_TO_END: _TIMEOUTS,
    FailureType.INPUT_PROMPT: (FailureType.HANDSHAKE_TIMEOUT,),
    FailureType.RUN_NOT_CALLED: (FailureType.EXITED_BEFORE_READY,),
}
"""The general reasons that a rule of each type explains. Any other type explains a crash or a compile error."""
_DEFAULT_TRIGGERS = (*_CRASHES, FailureType.COMPILE_ERROR)
_SYSTEM_ERRORS = (
    (re.compile("no space left on device", re.IGNORECASE), FailureType.SCRATCH_SPACE),
    (
        re.compile("read-only file system|permission denied|AccessDeniedException", re.IGNORECASE),
        FailureType.READ_ONLY_FILE,
    ),
)
_MISSING_COMPILER = re.compile(r"\Ash: .*?(?P<tool>[\w+.-]++): (?:command )?not found$", re.MULTILINE)
_MAX_SOURCE_BYTES = MB
"""For all source files together. A bot may forfeit every game, and each forfeit is explained."""


@dataclass(frozen=True)
class Diagnostician:
    language: Language
    directory: Path
    """The build directory."""
    architecture: str

    def explain_build(self, build: Build, recipe: Recipe) -> Build:
        if build.failure == COMPILE_ERROR:
            if match := _MISSING_COMPILER.match(build.log):
                return Build(build.log, FailureReason(FailureType.COMPILER_MISSING, {"tool": match["tool"]}))
            return Build(build.log, self.explain_forfeit(COMPILE_ERROR, build.log))
        if not build.failure and recipe.limits_static_data:
            # Pages count only once they are used, so this fails only a program that bubblewrap could not start.
            size_mb = max(map(read_static_data_size, self._list_files("built")), default=0) // MB
            if size_mb >= BOT_LIMITS.memory_mb + self.language.reserved_memory_mb:
                values = {"size": size_mb, "megabytes": BOT_LIMITS.memory_mb}
                return Build(build.log, FailureReason(FailureType.STATIC_DATA_SIZE, values))
        return build

    def explain_forfeit(self, reason: FailureReason, log: str) -> FailureReason:
        """Return `reason` itself if `log` and the bot's files give no better one."""
        if reason.type not in (*_DEFAULT_TRIGGERS, *_TIMEOUTS, FailureType.EXITED_BEFORE_READY):
            return reason
        log = truncate_log(log)
        paths = {path.relative_to(self.directory / "source").as_posix() for path in self._list_files("source")}
        for rule in self.language.diagnosis_rules:
            is_triggered = reason.type in _TRIGGERS.get(rule.failure_type, _DEFAULT_TRIGGERS)
            if is_triggered and (specific_reason := self._apply_rule(rule, log, paths)):
                return specific_reason
        if reason.type not in _DEFAULT_TRIGGERS:
            return reason
        for pattern, failure_type in _SYSTEM_ERRORS if reason.type in _CRASHES else ():
            if pattern.search(log):
                return FailureReason(
                    failure_type, {"megabytes": BOT_LIMITS.scratch_mb, "count": BOT_LIMITS.scratch_files}
                )
        location = next((item for item in find_error_locations(self.language.name, log, paths) if item.message), None)
        if not location or reason.type is FailureType.KILLED_BY_SIGNAL:
            return reason
        failure_type = FailureType.RUNTIME_ERROR if reason.type is FailureType.EXITED else FailureType.COMPILE_ERROR_AT
        values: dict[str, str | int] = {
            "file": quote_name(location.path),
            "line": location.line,
            "error": location.message,
        }
        return FailureReason(failure_type, {**reason.values, **values})

    def _apply_rule(self, rule: DiagnosisRule, log: str, paths: set[str]) -> FailureReason | None:
        match = rule.log_pattern and rule.log_pattern.search(log)
        if rule.log_pattern and not match:
            return None
        sources = self._read_sources(paths)
        if rule.source_pattern and not any(
            rule.source_pattern.search(data.decode(errors="replace")) for _, data in sources
        ):
            return None
        name = (match.groupdict().get("name") if match else None) or ""
        match rule.failure_type:
            case FailureType.MISSING_FILE | FailureType.MISSING_LIBRARY:
                return explain_missing_name(rule.failure_type, name, paths)
            case FailureType.NOT_UTF8:
                invalid_paths = [path for path, data in self._read_sources(paths) if not _is_utf8_text(data)]
                path = min(invalid_paths, key=lambda path: Path(path).name not in log, default=None)
                return FailureReason(rule.failure_type, {"file": quote_name(path)}) if path else None
        values: dict[str, str | int] = {
            "name": quote_name(name),
            "architecture": self.architecture,
            "megabytes": BOT_LIMITS.memory_mb,
        }
        used_keys = [key for key in values if f"%({key})" in rule.failure_type.text]
        return FailureReason(rule.failure_type, {key: values[key] for key in used_keys})

    def _list_files(self, name: str) -> list[Path]:
        return [parent / file_name for parent, _, names in (self.directory / name).walk() for file_name in names]

    def _read_sources(self, paths: set[str]) -> Iterator[tuple[str, bytes]]:
        suffixes = self.language.suffixes + HEADER_SUFFIXES
        sources = sorted(path for path in paths if path.endswith(suffixes) and "node_modules/" not in path)
        for path in sources:
            with (self.directory / "source" / path).open("rb") as file:
                yield path, file.read(max(_MAX_SOURCE_BYTES // len(sources), 16 * 1024))


def _is_utf8_text(data: bytes) -> bool:
    """`data` may end within a character."""
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError:
        return False
