"""Maps the error locations of a diagnosis to the editor's files."""

from maklum_arena.editor.files import Files
from maklum_arena.editor.results import Marker
from maklum_engine.diagnosis import Diagnosis
from maklum_sandbox.diagnoses import ErrorLocation, find_error_locations
from maklum_sandbox.intake import Source

_MAX_MARKER_COUNT = 10


def find_markers(source: Source, files: Files, diagnosis: Diagnosis) -> tuple[Marker, ...]:
    """`source` is read from `build_upload(files)`. Intake and the build may have renamed its files."""
    manifest, member_paths = source.manifest, sorted(files)
    editor_paths = {
        manifest.recipe.renames.get(file.path, file.path): member_paths[file.member_index] for file in manifest.files
    }
    locations = find_error_locations(source.language, diagnosis.log_tail, editor_paths)
    # The reason was derived from the whole log, so its line can be missing from the tail.
    match diagnosis.reason.values:
        case {"file": str(path), "line": int(line), "error": str(message)} if path in editor_paths:
            other_locations = [location for location in locations if location[:2] != (path, line)]
            locations = [ErrorLocation(path, line, message), *other_locations]
    # Only a failed build has no request. In a traceback, the locations after the first are callers, not errors.
    marker_count = 1 if diagnosis.request else _MAX_MARKER_COUNT
    return tuple(Marker(editor_paths[path], max(line, 1), message) for path, line, message in locations[:marker_count])
