"""Reads and validates a language file."""

import re
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

from maklum_engine.failure_reasons import DIAGNOSIS_TYPES
from maklum_sandbox.languages.commands import expand_text
from maklum_sandbox.languages.definition import ENTRY_RULES, DiagnosisRule, EntryRule, Language
from maklum_sandbox.languages.table import LanguageFileError, Table
from maklum_sandbox.limits import BOT_LIMITS

_NAME = re.compile(r"(?!house$)[a-z][a-z0-9]{0,19}")
_TOOL_NAME = r"\w[\w+.-]*"
_DEFAULT_IMAGE = "python:{python_version}-slim-trixie"
_BUILD_PLACEHOLDERS = ("entry", "sources", "out", "root", "precompiled")
_RUN_PLACEHOLDERS = ("entry", "options", "root")
_MAX_RESERVED_MEMORY_MB = 1 << 30


def read_language_file(path: Path) -> Language:
    """The stem of `path` is the language's name. Raise LanguageFileError if the file is invalid."""
    if not _NAME.fullmatch(path.stem):
        problem = "its name must be up to 20 lower-case letters and digits, start with a letter, and not be `house`."
        raise LanguageFileError(path, problem)
    try:
        table = Table(path, tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise LanguageFileError(path, str(error)) from None
    build, run, bubblewrap, docker, errors = map(table.get_table, ("build", "run", "bubblewrap", "docker", "errors"))
    tools = table.get_strings("tools", pattern=_TOOL_NAME)
    python_packages = table.get_strings("python_packages", [], r"\w+")
    language = Language(
        name=path.stem,
        title=table.get_value("title", str),
        suffixes=table.get_strings("suffixes", pattern=r"\.[a-z0-9_+]+"),
        lexer=table.get_value("lexer", str, ""),
        kit=_read_kit_path(table, path),
        tools=tools,
        optional_tools=table.get_strings("optional_tools", [], _TOOL_NAME),
        self_test=table.get_strings("self_test", None if "self_test" in table else [f"{tools[0]} --version"]),
        support_files=tuple(path.parent / name for name in table.get_strings("support_files", [])),
        python_packages=python_packages if "python_packages" in table else None,
        environment=_read_string_table(table.get_table("environment"), ("root", "cache")),
        entry=_read_entry_rule(table.get_table("entry")),
        build_command=build.get_command("command", _BUILD_PLACEHOLDERS),
        project_build_command=build.get_command("project_command", _BUILD_PLACEHOLDERS),
        cache_command=build.get_command("cache_command", ()),
        precompile_script=build.get_value("precompile_script", str, ""),
        precompiled_options=build.get_command("precompiled_options", ["directory"]),
        run_command=run.get_command("command", _RUN_PLACEHOLDERS, None),
        project_run_command=run.get_command("project_command", _RUN_PLACEHOLDERS),
        stack_mb=run.get_integer("stack_mb", BOT_LIMITS.stack_mb, 1, BOT_LIMITS.memory_mb),
        reserved_memory_mb=run.get_integer(
            "reserved_memory_mb", BOT_LIMITS.reserved_memory_mb, 0, _MAX_RESERVED_MEMORY_MB
        ),
        prefix_command=bubblewrap.get_command("prefix_command", ()),
        mounts=bubblewrap.get_strings("mounts", [], r"(/|\{prefix\}/?)[^{}]*"),
        image=expand_text(
            docker.get_command("image", ["python_version"], _DEFAULT_IMAGE),
            {"python_version": f"{sys.version_info.major}.{sys.version_info.minor}"},
        ),
        image_packages=_read_string_table(docker.get_table("packages"), ()),
        image_setup=docker.get_value("setup", str, ""),
        location_patterns=tuple(
            errors.compile_pattern("locations", pattern, ("file", "line"))
            for pattern in errors.get_strings("locations", [])
        ),
        message_pattern=errors.get_pattern("message", ["message"]),
        is_innermost_last=errors.get_value("innermost_last", bool, False),
        diagnosis_rules=tuple(map(_read_diagnosis_rule, table.get_tables("diagnoses"))),
    )
    for command in language.self_test:
        table.validate_command("self_test", command, ())
    for support_file in language.support_files:
        if not support_file.is_file():
            raise table.build_error("support_files", f"names {support_file}, which is not a file")
    table.reject_unknown_keys()
    return language


def _read_kit_path(table: Table, path: Path) -> Path | None:
    """The value is a directory relative to `path`, or `package:directory`."""
    if not (value := table.get_value("kit", str, "")):
        return None
    kit = path.parent / value
    if match := re.fullmatch(r"(\w{2,}):(.+)", value):
        if not ((spec := find_spec(match[1])) and spec.origin):  # This package works without maklum_platform.
            return None
        kit = Path(spec.origin).parent / match[2]
    if not kit.is_dir():
        raise table.build_error("kit", f"names {kit}, which is not a directory")
    return kit


def _read_string_table(table: Table, placeholders: tuple[str, ...]) -> dict[str, str]:
    values = {key: table.get_value(key, str, "") for key in table}
    for key, value in values.items():
        table.validate_placeholders(key, value, placeholders)
    return values


def _read_entry_rule(table: Table) -> EntryRule:
    if (rule := table.get_value("rule", str, "file")) not in ENTRY_RULES:
        raise table.build_error("rule", f"must be one of {', '.join(ENTRY_RULES)}, not {rule!r}")
    return EntryRule(
        rule,
        tuple(name.lower() for name in table.get_strings("names", ["bot", "main"])),
        table.get_pattern("main"),
        table.get_pattern("import", ["name"]),
        table.get_strings("project_files", []),
    )


def _read_diagnosis_rule(table: Table) -> DiagnosisRule:
    if (code := table.get_value("reason", str)) not in DIAGNOSIS_TYPES:
        raise table.build_error("reason", f"must be one of {', '.join(DIAGNOSIS_TYPES)}, not {code!r}")
    failure_type = DIAGNOSIS_TYPES[code]
    groups = ["name"] if "%(name)s" in failure_type.text else []
    rule = DiagnosisRule(failure_type, table.get_pattern("log", groups), table.get_pattern("source"))
    if not rule.log_pattern and (groups or not rule.source_pattern):
        raise table.build_error("log", "is missing")
    return rule
