"""Copy detection: fingerprints each submission separately, then ranks the pairs that share fingerprints."""

from maklum_sandbox.similarity.code_files import MAX_CODE_BYTES, Code, read_code
from maklum_sandbox.similarity.comparison import Comparison, Pair, compare_submissions
from maklum_sandbox.similarity.fingerprints import Fingerprints, compute_fingerprints
from maklum_sandbox.similarity.regions import Region, Span, find_regions

__all__ = [
    "MAX_CODE_BYTES",
    "Code",
    "Comparison",
    "Fingerprints",
    "Pair",
    "Region",
    "Span",
    "compare_submissions",
    "compute_fingerprints",
    "find_regions",
    "read_code",
]
