"""The reasons for a failed build, trial or game. Each is stored as a code, so its text can be reworded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from maklum_engine.messages import Message, Translate, gettext_noop


class FailureType(Enum):
    """Stored rows contain `code` and the placeholder names of `text`: changing either requires a data migration."""

    NOT_READING = "not_reading", gettext_noop("The bot does not read its input. Read each line before you answer it.")
    CLOSED_OUTPUT = (
        "closed_output",
        gettext_noop("The bot closed its standard output. Keep it open until the input ends."),
    )
    LINE_TOO_LONG = (
        "line_too_long",
        gettext_noop(
            "The bot kept printing without ever ending the line. End each answer and each debug message with a newline."
        ),
    )
    MEMORY_LIMIT = (
        "memory_limit",
        gettext_noop(
            "The bot used more memory than it is allowed. Make its tables and caches smaller, and make sure that"
            " each recursion ends."
        ),
    )
    FILE_LIMIT = (
        "file_limit",
        gettext_noop(
            "The bot made more files in /tmp than it is allowed. Its working directory counts too. Write fewer files."
        ),
    )
    OUTPUT_LIMIT = (
        "output_limit",
        gettext_noop("The bot printed more than %(megabytes)d MB in one game. Print less debug output."),
    )
    STARTUP_CPU_LIMIT = (
        "startup_cpu_limit",
        gettext_noop(
            "The bot used over %(seconds)g s of CPU before it printed “ready”. Compute large tables in advance,"
            " and upload them as data files."
        ),
    )
    HANDSHAKE_TIMEOUT = (
        "handshake_timeout",
        gettext_noop(
            "The bot did not print “ready” in time. Print it on a line of its own, and flush standard output."
        ),
    )
    CLOCK_EXPIRED = (
        "clock_expired",
        gettext_noop(
            "The bot used up its clock. The last number of a request is the milliseconds left. Stop searching"
            " well before that."
        ),
    )
    ANSWER_TIMEOUT = (
        "answer_timeout",
        gettext_noop(
            "The bot did not answer in time. If it is not sleeping or thinking too long, its answer may be stuck in a"
            " buffer: end each answer with a line end and flush standard output."
        ),
    )
    MALFORMED_ANSWER = (
        "malformed_answer",
        gettext_noop(
            "The bot did not answer in time. Its last line was “%(line)s”, but an answer is “sow” and a pit on a line"
            " of its own, like “sow 3”, and must be flushed."
        ),
    )
    EMPTY_PIT = "empty_pit", gettext_noop("The bot chose pit %(pit)d, which is empty. It could choose from %(legal)s.")
    INVALID_PIT = (
        "invalid_pit",
        gettext_noop("After “sow” must come a pit, as one digit from 1 to 7. The bot could choose from %(legal)s."),
    )
    RESERVED_EXIT = (
        "reserved_exit",
        gettext_noop(
            "The bot was ended by the signal SIGSYS. In a sandbox, a bot may not send SIGKILL or exit with status 137."
        ),
    )
    KILLED_BY_SIGNAL = (
        "killed_by_signal",
        gettext_noop(
            "The bot was ended by the signal %(signal)s. Look for an invalid index or pointer, an endless"
            " recursion or a failed assertion."
        ),
    )
    EXITED = (
        "exited",
        gettext_noop("The bot exited with status %(status)d. It must keep answering until its input ends."),
    )
    COMPILE_ERROR = (
        "compile_error",
        gettext_noop("The bot did not compile. Fix the first error in the compiler's output."),
    )
    BUILD_MEMORY_LIMIT = (
        "build_memory_limit",
        gettext_noop(
            "The build used more than %(megabytes)d MB of memory. Move large tables from the source to a data file."
        ),
    )
    BUILD_OUTPUT_LIMIT = (
        "build_output_limit",
        gettext_noop(
            "The build made more than %(megabytes)d MB of output. Fill large arrays at run time, not with an"
            " initializer."
        ),
    )
    BUILD_TIMEOUT = (
        "build_timeout",
        gettext_noop(
            "The build took more than %(seconds)d s. Move compile-time computation and large tables to run time"
            " or to a data file."
        ),
    )
    BUILD_SPECIAL_FILE = (
        "build_special_file",
        gettext_noop(
            "The build made something other than plain files. Make the build script write no links or other"
            " special files."
        ),
    )
    COMPILER_MISSING = "compiler_missing", gettext_noop("%(tool)s is not installed, or not on PATH.")
    TRIAL_CANCELLED = (
        "trial_cancelled",
        gettext_noop("Staff cancelled this trial. Upload the same files again to repeat it."),
    )
    EXITED_BEFORE_READY = (
        "exited_before_ready",
        gettext_noop(
            "The bot exited without answering. Loop over the lines of standard input, and print “ready” after the"
            " first."
        ),
    )
    RUN_NOT_CALLED = (
        "run_not_called",
        gettext_noop("The bot exited without reading its input. Call run(choose) at the end of the entry file."),
    )
    READS_TO_END = (
        "reads_to_end",
        gettext_noop(
            "The bot waits for the end of its input, which comes only after the last game. Read line by line, and"
            " answer each line at once."
        ),
    )
    INPUT_PROMPT = (
        "input_prompt",
        gettext_noop("The bot printed a prompt before “ready”, on the same line. Call input() with no argument."),
    )
    STARTS_PROCESS = (
        "starts_process",
        gettext_noop(
            "A bot cannot start processes. Compute in one process: threads work, but gain no time, as the clock"
            " counts them all."
        ),
    )
    STACK_OVERFLOW = (
        "stack_overflow",
        gettext_noop("The bot overflowed its stack. Make sure that each recursion ends, or limit its depth."),
    )
    RUNTIME_ERROR = (
        "runtime_error",
        gettext_noop("The bot exited with status %(status)d. Fix line %(line)d of %(file)s: %(error)s"),
    )
    COMPILE_ERROR_AT = (
        "compile_error_at",
        gettext_noop("The bot did not compile. Fix line %(line)d of %(file)s: %(error)s"),
    )
    MISSING_LIBRARY = (
        "missing_library",
        gettext_noop(
            "The library %(name)s is missing, and no package manager runs here. Put its files in the upload, or"
            " remove its use."
        ),
    )
    MISSING_FILE = (
        "missing_file",
        gettext_noop(
            "The file %(name)s is not among the bot's files. Add it to the upload, and open it by a path relative"
            " to the upload's root."
        ),
    )
    WRONG_PATH = (
        "wrong_path",
        gettext_noop(
            "There is no file %(name)s. Write %(path)s instead: names are case-sensitive, use /, and are relative"
            " to the upload's root."
        ),
    )
    WRONG_NAME = (
        "wrong_name",
        gettext_noop(
            "There is no %(name)s, but there is %(path)s. Write that name exactly: names are case-sensitive and use /."
        ),
    )
    FILE_NAME_ENCODING = (
        "file_name_encoding",
        gettext_noop(
            "There is no file %(name)s, because the archive's file names are not in UTF-8, as in a zip made by"
            " Thai Windows. Rename the files in English letters, or upload with maklum submit."
        ),
    )
    NOT_UTF8 = "not_utf8", gettext_noop("%(file)s is not UTF-8 text. Save it as UTF-8.")
    ARCHITECTURE = (
        "architecture",
        gettext_noop(
            "The code is for another processor: bots run on %(architecture)s here. Remove the target pragmas,"
            " intrinsics and assembly."
        ),
    )
    WINDOWS_ONLY = (
        "windows_only",
        gettext_noop("%(name)s exists only on Windows, and bots run on Linux. Use the standard library instead."),
    )
    STATIC_DATA = (
        "static_data",
        gettext_noop(
            "The program's static data exceeds the memory limit of %(megabytes)d MB. Make its global arrays smaller."
        ),
    )
    STATIC_DATA_SIZE = (
        "static_data_size",
        gettext_noop(
            "The program's static data of %(size)d MB exceeds the memory limit of %(megabytes)d MB. Make its"
            " global arrays smaller."
        ),
    )
    UNDEFINED_SYMBOL = (
        "undefined_symbol",
        gettext_noop(
            "%(name)s is used, but no compiled file defines it. Add its source file to the upload, outside any"
            " test directory."
        ),
    )
    DUPLICATE_SYMBOL = (
        "duplicate_symbol",
        gettext_noop(
            "%(name)s is defined more than once. Remove the other copy from the upload, or move the definition"
            " out of its header."
        ),
    )
    TOOLCHAIN_VERSION = (
        "toolchain_version",
        gettext_noop(
            "The project requires version %(name)s of its compiler, and the one here does not support that. Lower"
            " the version in the project file."
        ),
    )
    TYPESCRIPT_SYNTAX = (
        "typescript_syntax",
        gettext_noop(
            "TypeScript runs here with its types removed, so enums, namespaces and parameter properties do not"
            " work. Replace them with plain objects and fields."
        ),
    )
    MISSING_EXPORT = (
        "missing_export",
        gettext_noop(
            "%(name)s is imported, but its module exports no such value. If it is a type, import it with “import type”."
        ),
    )
    SCRATCH_SPACE = (
        "scratch_space",
        gettext_noop(
            "The bot filled its scratch space of %(megabytes)d MB and %(count)d files in /tmp and its working"
            " directory. Write less."
        ),
    )
    READ_ONLY_FILE = (
        "read_only_file",
        gettext_noop("The bot wrote to a read-only path. Write to a new file in the working directory instead."),
    )
    # Only migrated rows have the following codes.
    PLATFORM_FAULT = (
        "platform_fault",
        gettext_noop("The site could not run your bot. This is not its fault: upload it again later."),
    )
    UNSUPPORTED_LANGUAGE = "unsupported_language", gettext_noop("No worker of this site can run %(language)s.")
    UNTRANSLATED = "untranslated", "%(text)s"

    def __init__(self, code: str, text: str) -> None:
        self.code = code
        self.text = text


_TYPES_BY_CODE = {failure_type.code: failure_type for failure_type in FailureType}
_DIAGNOSIS_CODES = """
    architecture duplicate_symbol input_prompt memory_limit missing_export missing_file missing_library not_utf8
    reads_to_end run_not_called stack_overflow starts_process static_data toolchain_version typescript_syntax
    undefined_symbol windows_only
"""
DIAGNOSIS_TYPES = {code: _TYPES_BY_CODE[code] for code in _DIAGNOSIS_CODES.split()}
"""The types that a `[[diagnoses]]` table of a language file can name."""


@dataclass(frozen=True)
class FailureReason:
    type: FailureType
    values: Mapping[str, str | int | float] = field(default_factory=dict)

    def render(self, translate: Translate = str) -> str:
        return Message(self.type.text, self.values).render(translate)

    def __str__(self) -> str:
        return self.render()

    def to_json(self) -> dict[str, Any]:
        return {"code": self.type.code, "values": dict(self.values)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> FailureReason:
        return cls(_TYPES_BY_CODE[data["code"]], data["values"])
