"""Replaces the English text of each stored diagnosis with the code of its reason."""

import json
import zlib
from collections.abc import Callable
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import QuerySet

BATCH_SIZE = 100

# The exact texts that rows contain before this migration. Never reword them.
STORED_TEXTS = {
    "not_reading": "The bot does not read its input.",
    "closed_output": "The bot closed its standard output.",
    "line_too_long": "The bot kept printing without ever ending the line.",
    "memory_limit": "The bot used more memory than it is allowed.",
    "file_limit": "The bot made more files in /tmp than it is allowed.",
    "output_limit": "The bot printed more than %(megabytes)d MB in one game.",
    "startup_cpu_limit": "The bot used over %(seconds)g s of CPU before it printed “ready”.",
    "handshake_timeout": (
        "The bot did not print “ready” in time. Print it on a line of its own, and flush standard output."
    ),
    "clock_expired": "The bot used up its clock. The last number of a request is the milliseconds left.",
    "answer_timeout": (
        "The bot did not answer in time. If it is not sleeping or thinking too long, its answer may be stuck in a"
        " buffer: end each answer with a line end and flush standard output."
    ),
    "malformed_answer": (
        "The bot did not answer in time. Its last line was “%(line)s”, but an answer is “sow” and a pit on a line"
        " of its own, like “sow 3”, and must be flushed."
    ),
    "empty_pit": "The bot chose pit %(pit)d, which is empty. It could choose from %(legal)s.",
    "invalid_pit": "After “sow” must come a pit, as one digit from 1 to 7. The bot could choose from %(legal)s.",
    "reserved_exit": (
        "The bot was ended by the signal SIGSYS. In a sandbox, a bot may not send SIGKILL or exit with status 137."
    ),
    "killed_by_signal": "The bot was ended by the signal %(signal)s.",
    "exited": "The bot exited with status %(status)d. It must keep answering until its input ends.",
    "compile_error": "The bot did not compile.",
    "build_memory_limit": "The build used more than %(megabytes)d MB of memory.",
    "build_output_limit": "The build made more than %(megabytes)d MB of output.",
    "build_timeout": "The build took more than %(seconds)d s.",
    "build_special_file": "The build made something other than plain files.",
    "compiler_missing": "%(tool)s is not installed, or not on PATH.",
    "trial_cancelled": "Staff cancelled this trial. Upload the same files again to repeat it.",
    "platform_fault": "The site could not run your bot. This is not its fault: upload it again later.",
    "unsupported_language": "No worker of this site can run %(language)s.",
}
_CODES_BY_TEXT = {text: code for code, text in STORED_TEXTS.items()}


def convert_diagnosis(diagnosis: dict[str, Any] | None) -> dict[str, Any] | None:
    if not diagnosis or "code" in diagnosis["reason"]:
        return diagnosis
    text, values = diagnosis["reason"]["text"], diagnosis["reason"]["values"]
    if text in _CODES_BY_TEXT:
        return diagnosis | {"reason": {"code": _CODES_BY_TEXT[text], "values": values}}
    return diagnosis | {"reason": {"code": "untranslated", "values": {"text": text % values}}}


def convert_side_log(blob: bytes) -> bytes:
    try:
        games = json.loads(zlib.decompress(blob))
    except zlib.error:
        return blob  # A corrupt log is already unreadable, and must not block the upgrade.
    converted_games = [[logs, comments, convert_diagnosis(diagnosis)] for logs, comments, diagnosis in games]
    if converted_games == games:
        return blob
    return zlib.compress(json.dumps(converted_games, separators=(",", ":")).encode())


def convert_column(rows: QuerySet[Any], column: str, convert: Callable[[Any], Any]) -> None:
    """Read `rows` in keyset batches, because SQLite does not isolate an open cursor from updates."""
    ordered_rows = rows.order_by("pk").values_list("pk", column)
    batch = list(ordered_rows[:BATCH_SIZE])
    while batch:
        for pk, value in batch:
            if (converted_value := convert(value)) != value:
                rows.filter(pk=pk).update(**{column: converted_value})
        batch = list(ordered_rows.filter(pk__gt=batch[-1][0])[:BATCH_SIZE])


def convert_stored_diagnoses(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    for model_name in ("Version", "Trial"):
        rows = apps.get_model("arena", model_name).objects.using(alias).filter(failure__isnull=False)
        convert_column(rows, "failure", convert_diagnosis)
    convert_column(apps.get_model("arena", "SideLog").objects.using(alias), "blob", convert_side_log)


class Migration(migrations.Migration):
    dependencies = [("arena", "0027_erase_deleted_names")]
    operations = [migrations.RunPython(convert_stored_diagnoses, migrations.RunPython.noop)]
