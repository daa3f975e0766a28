"""A sequential probability ratio test (SPRT) on pairs, which decides whether a new version is better.

Its hypotheses are "no stronger" and "stronger by `gain_elo`". The draw rate is estimated under each, so the test of
two versions that always draw ends within a few batches.
"""

import math
from typing import Literal, NamedTuple

from maklum_engine.messages import Message
from maklum_engine.rating.elo import ELO_PER_LOGIT, Z_95, compute_elo_difference, compute_expected_score

GAIN_ELO = 50
MAX_GAIN_ELO = 400
ERROR_RATE = 0.05
BATCH_PAIRS = 8
MAX_PAIRS = 1000
"""A test for GAIN_ELO or more is truncated at this pair count, and the sign of the log-likelihood ratio decides."""

_DECISION_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)

type SprtVerdict = Literal["better", "not-better"]


class SprtResult(NamedTuple):
    verdict: SprtVerdict | None
    elo: float
    """The new version's lead."""
    margin: float
    progress: float
    """From 0 to 1. It can decrease, because it follows the log-likelihood ratio."""
    pairs: int
    gain_elo: int

    def describe_state(self, version: str, baseline: str, *, is_stopped: bool = False) -> Message:
        """The state of the test of `version` against `baseline`. `is_stopped` applies only without a verdict."""
        values: dict[str, str | int] = {
            "version": version,
            "baseline": baseline,
            "elo": f"{round(self.elo):+d}",
            "margin": round(self.margin),
            "pairs": self.pairs,
            "gain": self.gain_elo,
        }
        if self.verdict == "better":
            return Message(
                "%(version)s is better than %(baseline)s: %(elo)s ± %(margin)s Elo over %(pairs)s pairs.", values
            )
        if self.verdict == "not-better":
            if self.elo + self.margin < 0:
                return Message(
                    "%(version)s is worse than %(baseline)s: %(elo)s ± %(margin)s Elo over %(pairs)s pairs.", values
                )
            return Message(
                "Inconclusive: %(version)s is neither clearly better nor clearly worse than %(baseline)s, at "
                "%(elo)s ± %(margin)s Elo over %(pairs)s pairs. A gain of %(gain)s Elo or more is unlikely.",
                values,
            )
        if not self.pairs:
            if is_stopped:
                return Message("The test of %(version)s against %(baseline)s was stopped before any result.", values)
            return Message("Testing %(version)s against %(baseline)s: no results yet.", values)
        if is_stopped:
            return Message(
                "The test of %(version)s against %(baseline)s was stopped without a verdict, at "
                "%(elo)s ± %(margin)s Elo after %(pairs)s pairs.",
                values,
            )
        return Message(
            "Testing %(version)s against %(baseline)s: %(elo)s ± %(margin)s Elo after %(pairs)s pairs.", values
        )


def evaluate_sprt(wins: int, draws: int, losses: int, gain_elo: int = GAIN_ELO) -> SprtResult:
    """Evaluate the new version's pairs so far. The caller must stop at the first result with a `verdict`."""
    pairs = wins + draws + losses
    results = ((wins, 1.0), (draws, 0.5), (losses, 0.0))
    log_likelihood_ratio = _compute_likelihood_loss(results, 0.5) - _compute_likelihood_loss(
        results, compute_expected_score(gain_elo)
    )
    # The pairs needed grow with the inverse square of the gain, so a fixed limit would raise the error rates.
    max_pairs = MAX_PAIRS * max(1, GAIN_ELO / gain_elo) ** 2
    progress = min(1.0, max(abs(log_likelihood_ratio) / _DECISION_BOUND, pairs / max_pairs))
    verdict: SprtVerdict | None = None if progress < 1 else "better" if log_likelihood_ratio > 0 else "not-better"

    # Adding half a win and half a loss keeps the estimate finite for a score of 0 or 1.
    count = pairs + 1
    score = (wins + draws / 2 + 0.5) / count
    variance = (wins + draws / 4 + 0.5) / count - score**2
    margin = Z_95 * math.sqrt(variance / count) * ELO_PER_LOGIT / (score * (1 - score))
    return SprtResult(verdict, compute_elo_difference(score), margin, progress, pairs, gain_elo)


def _compute_likelihood_loss(results: tuple[tuple[int, float], ...], score: float) -> float:
    """The log-likelihood lost by constraining the mean of `results` to `score`, with the draw rate unconstrained.

    By duality it is the maximum of a concave function of one Lagrange multiplier, which bisection finds.
    """
    offsets = [(count, points - score) for count, points in results if count]
    low, high = -1 / (1 - score), 1 / score
    for _ in range(32):
        multiplier = (low + high) / 2
        if sum(count * offset / (1 + multiplier * offset) for count, offset in offsets) > 0:
            low = multiplier
        else:
            high = multiplier
    return sum(count * math.log1p(multiplier * offset) for count, offset in offsets)
