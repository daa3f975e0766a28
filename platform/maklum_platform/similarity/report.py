"""Compares the submissions at local paths, and formats the result as text and JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maklum_engine.messages import InputError
from maklum_platform.cli.terminal import UsageError
from maklum_sandbox.intake import read_path
from maklum_sandbox.similarity import (
    MAX_CODE_BYTES,
    Code,
    Comparison,
    Fingerprints,
    Pair,
    Region,
    compare_submissions,
    compute_fingerprints,
    find_regions,
    read_code,
)
from maklum_sandbox.similarity.comparison import MIN_SCORE


@dataclass(frozen=True)
class Report:
    paths: list[Path]
    """Of the readable submissions, in the order of `submissions`."""
    submissions: list[Fingerprints]
    comparison: Comparison
    errors: dict[Path, str]
    truncated_paths: list[Path]

    def get_pair_paths(self, pair: Pair) -> list[str]:
        return [str(self.paths[index]) for index in pair.indexes]

    def find_regions(self, pair: Pair) -> list[Region]:
        left, right = (self.submissions[index] for index in pair.indexes)
        return find_regions(left, right, self.comparison.get_shared_hashes(*pair.indexes))

    def list_warnings(self) -> Iterator[str]:
        for path, error in self.errors.items():
            yield f"Skipped {path}: {error}"
        for path in self.truncated_paths:
            yield f"Truncated {path}: only {MAX_CODE_BYTES // 1024} KB of its code was compared."
        counts = zip(self.comparison.common_counts, map(len, self.comparison.compared_hashes), strict=True)
        if submission_count := sum(common_count > compared_count for common_count, compared_count in counts):
            yield (
                f"Submissions that consist mostly of code common to the class: {submission_count}. "
                "That code is not scored. To see it, compare two of them alone."
            )

    def format_summary(self, limit: int) -> str:
        pair_count = len(self.comparison.pairs)
        return (
            f"Submissions compared: {len(self.paths)}. Pairs that score {MIN_SCORE:.0%} or more: {pair_count}"
            f"{f', of which {limit} are shown (--limit)' if pair_count > limit else ''}.\n"
            "A score measures matching code. It does not show who wrote it, or why it matches."
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "pairs": [self._serialize_pair(pair) for pair in self.comparison.pairs],
            "submissions": [
                {
                    "path": str(path),
                    "language": self.submissions[index].language,
                    "fingerprints": len(self.comparison.compared_hashes[index]),
                    "common_fingerprints": self.comparison.common_counts[index],
                    "truncated": path in self.truncated_paths,
                }
                for index, path in enumerate(self.paths)
            ],
            "errors": [{"path": str(path), "error": error} for path, error in self.errors.items()],
        }

    def _serialize_pair(self, pair: Pair) -> dict[str, Any]:
        return {
            "paths": self.get_pair_paths(pair),
            "score": round(pair.score, 4),
            "shared_fingerprints": pair.shared_count,
            "regions": [
                [
                    {"file": span.file_path, "first_line": span.first_line, "last_line": span.last_line}
                    for span in region.spans
                ]
                for region in self.find_regions(pair)
            ],
        }


def build_report(
    paths: Sequence[Path], starter_paths: Sequence[Path], update_progress: Callable[[float, str], None]
) -> Report:
    """Only fingerprints are retained, so one submission's code is in memory at a time."""
    starters = [_read_starter(path) for path in starter_paths]
    fingerprints_by_path, errors, truncated_paths = {}, {}, []
    for index, path in enumerate(paths):
        update_progress(index / len(paths), str(path))
        try:
            code = read_code(read_path(path))
            fingerprints_by_path[path] = compute_fingerprints(code)
        except (InputError, OSError) as error:
            errors[path] = str(error)
            continue
        if code.is_truncated:
            truncated_paths.append(path)
    submissions = list(fingerprints_by_path.values())
    comparison = compare_submissions(submissions, starters)
    return Report(list(fingerprints_by_path), submissions, comparison, errors, truncated_paths)


def _read_starter(path: Path) -> Code:
    try:
        code = read_code(read_path(path))
    except InputError as error:
        raise UsageError(f"Invalid --starter {path}: {error}") from None
    if code.is_truncated:
        raise UsageError(f"Invalid --starter {path}: it has more than {MAX_CODE_BYTES // 1024} KB of code.")
    return code
