"""The content of a language file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from maklum_engine.failure_reasons import FailureType

ENTRY_RULES = ("file", "python", "node", "c", "rust", "java", "go")
"""The keys of `intake.planners.PLANNERS`."""


class EntryRule(NamedTuple):
    rule: str
    names: tuple[str, ...]
    """Preferred file stems, in lower case."""
    main_pattern: re.Pattern[str] | None
    import_pattern: re.Pattern[str] | None
    project_files: tuple[str, ...]


class DiagnosisRule(NamedTuple):
    failure_type: FailureType
    log_pattern: re.Pattern[str] | None
    source_pattern: re.Pattern[str] | None


@dataclass(frozen=True)
class Language:
    name: str
    title: str
    suffixes: tuple[str, ...]
    lexer: str
    """A Pygments lexer name, or empty."""
    kit: Path | None
    tools: tuple[str, ...]
    optional_tools: tuple[str, ...]
    self_test: tuple[str, ...]
    """Commands that succeed if the toolchain is usable. Their output identifies it."""
    support_files: tuple[Path, ...]
    python_packages: tuple[str, ...] | None
    """If not None, bots get the Python library and these packages."""
    environment: Mapping[str, str]
    entry: EntryRule
    build_command: str
    """For new uploads. A stored version uses the command in its manifest."""
    project_build_command: str
    cache_command: str
    precompile_script: str
    precompiled_options: str
    """The value of `{precompiled}` in a build command, where the output of `precompile_script` is available."""
    run_command: str
    project_run_command: str
    stack_mb: int
    reserved_memory_mb: int
    prefix_command: str
    mounts: tuple[str, ...]
    image: str
    image_packages: Mapping[str, str]
    image_setup: str
    location_patterns: tuple[re.Pattern[str], ...]
    message_pattern: re.Pattern[str] | None
    is_innermost_last: bool
    diagnosis_rules: tuple[DiagnosisRule, ...]
