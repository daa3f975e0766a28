"""A tournament's random seed: its hash is published first, and every start and receipt is derived from it."""

import hashlib
import hmac
import secrets
from dataclasses import replace

from maklum_engine.terms import SEED_BITS, Starts, Terms

EXTRA_PAIRS = 4


def generate_seed() -> str:
    return secrets.token_hex(32)


def hash_seed(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def derive_receipt_code(seed: str, version: int, content_hash: str) -> str:
    """Issuing the code requires `seed`, and anyone can verify it once `seed` is published."""
    return _compute_hmac(seed, f"entry {version} {content_hash}").hex()[:32]


def derive_match_terms(
    terms: Terms, seed: str, round_number: int, table: int, match_index: int, match_lengths: tuple[int, ...] = ()
) -> Terms:
    """The terms of a table's match `match_index`, from 0. Extensions use drawn starts, which are new evidence."""
    digest = _compute_hmac(seed, f"match {round_number} {table} {match_index}")
    terms = replace(terms, seed=int.from_bytes(digest) >> (256 - SEED_BITS))
    if match_index == 0:
        return terms
    return replace(terms, pairs=match_lengths[match_index] if match_lengths else EXTRA_PAIRS, starts=Starts.DRAWN)


def _compute_hmac(seed: str, purpose: str) -> bytes:
    return hmac.digest(seed.encode(), purpose.encode(), "sha256")
