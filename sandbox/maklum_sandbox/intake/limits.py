"""The size limits of an upload, and the errors that report them."""

from collections import Counter
from collections.abc import Iterable

from maklum_engine.messages import InputError, Message
from maklum_sandbox.intake.paths import quote_name
from maklum_sandbox.limits import MB

MAX_UPLOAD_BYTES = 20 * MB
MAX_UNPACKED_BYTES = 100 * MB
MAX_FILES = 2000
MAX_PATH_BYTES = 255

# Excluded files do not count toward the limits above, but scanning them must be bounded too.
MAX_SCANNED_ENTRIES = 50_000
MAX_SCANNED_BYTES = 3 * MAX_UNPACKED_BYTES

_MAX_TALLY_DEPTH = 4


class DirectoryTally:
    """Sums a weight, such as a file count or size, for each directory."""

    def __init__(self, weighted_paths: Iterable[tuple[str, int]] = ()) -> None:
        self._weights: Counter[tuple[str, ...]] = Counter()
        for path, weight in weighted_paths:
            self.add_file(path, weight)

    def add_file(self, path: str, weight: int = 1) -> None:
        parts = path[:MAX_PATH_BYTES].replace("\\", "/").removeprefix("./").split("/", _MAX_TALLY_DEPTH)
        self._weights[tuple(parts[:-1])] += weight

    def find_heaviest_directory(self) -> str:
        """Return the project's heaviest subdirectory. The project is the first directory that has files of its own."""
        directory: tuple[str, ...] = ()
        while True:
            child_weights: Counter[tuple[str, ...]] = Counter()
            for parts, weight in self._weights.items():
                if parts[: len(directory)] == directory:
                    child_weights[parts[: len(directory) + 1]] += weight
            child = max(child_weights, key=child_weights.__getitem__, default=directory)
            if directory in child_weights or not child_weights:
                return quote_name("/".join(child or ".") + "/")
            directory = child


def build_path_length_error(path: object) -> InputError:
    values: dict[str, str | int] = {"path": quote_name(path), "limit": MAX_PATH_BYTES}
    return InputError(Message("The path %(path)s is longer than %(limit)s bytes.", values))


def build_upload_size_error() -> InputError:
    values = {"limit": MAX_UPLOAD_BYTES // MB}
    return InputError(Message("The upload is over the limit of %(limit)s MB.", values))


def build_unpacked_size_error(sizes: DirectoryTally) -> InputError:
    values: dict[str, str | int] = {"limit": MAX_UNPACKED_BYTES // MB, "directory": sizes.find_heaviest_directory()}
    return InputError(
        Message(
            "Unpacked, the files are over the limit of %(limit)s MB. The largest directory is %(directory)s", values
        )
    )


def build_file_count_error(limit: int, counts: DirectoryTally) -> InputError:
    values: dict[str, str | int] = {"limit": limit, "directory": counts.find_heaviest_directory()}
    return InputError(
        Message("There are more than %(limit)s files. The directory with the most is %(directory)s", values)
    )
