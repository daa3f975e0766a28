"""Converts between a submission's stored digest and the comparison library's types."""

import json
import zlib
from collections.abc import Sequence

import numpy as np

from maklum_arena.bots.sources import load_version_source
from maklum_arena.models import MatchRecord, SubmissionDigest, Version
from maklum_engine.messages import InputError
from maklum_sandbox.similarity import Code, Fingerprints, compute_fingerprints, read_code
from maklum_sandbox.similarity.choices import collect_choices
from maklum_sandbox.similarity.fingerprints import FINGERPRINT_VERSION, Hashes

LARGE_FIELDS = "hashes", "choices", "locations", "files"
_SUBMISSION_SIDE = 0


def fill_code(digest: SubmissionDigest, version: Version) -> None:
    digest.fingerprint_version, digest.language, digest.error = FINGERPRINT_VERSION, version.language, ""
    digest.hashes = digest.locations = digest.files = b""
    if (source := load_version_source(version)) is None:
        digest.error = SubmissionDigest.Error.NO_SOURCE
        return
    code = read_code(source)
    try:
        fingerprints = compute_fingerprints(code)
    except InputError:
        digest.error = SubmissionDigest.Error.LEXER
        return
    digest.is_truncated = code.is_truncated
    digest.hashes = encode_hashes(fingerprints.hashes)
    digest.locations = zlib.compress(fingerprints.locations.astype("<i4").tobytes())
    digest.files = zlib.compress(json.dumps(code.files).encode())


def fill_choices(digest: SubmissionDigest, match_ids: Sequence[int]) -> None:
    records = MatchRecord.objects.filter(match__in=match_ids).select_related("match").order_by("match")
    choices = collect_choices((record.load_played_match(), _SUBMISSION_SIDE) for record in records)
    digest.match_ids, digest.is_trivial_strategy = list(match_ids), choices.is_baseline
    digest.choices = encode_hashes(choices.hashes)


def encode_hashes(hashes: Hashes) -> bytes:
    return hashes.astype("<u8").tobytes()


def decode_hashes(blob: bytes | memoryview) -> Hashes:
    return np.frombuffer(blob, "<u8")


def load_hashes(digest: SubmissionDigest) -> Fingerprints:
    """Enough to rank pairs, but not to locate regions."""
    return Fingerprints(digest.language, (), decode_hashes(digest.hashes), np.empty((0, 6), np.int32))


def load_code(digest: SubmissionDigest) -> tuple[Code, Fingerprints]:
    """`digest.files` must not be empty."""
    files = json.loads(zlib.decompress(digest.files))
    locations = np.frombuffer(zlib.decompress(digest.locations), "<i4").reshape(-1, 6)
    fingerprints = Fingerprints(digest.language, tuple(files), decode_hashes(digest.hashes), locations)
    return Code(digest.language, files), fingerprints
