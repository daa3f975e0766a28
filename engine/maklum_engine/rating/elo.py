"""The Elo model: converts between a rating difference and the expected score per pair."""

import math

ANCHOR_ELO = 1500
"""The fixed rating of the house bot that anchors the scale."""
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964
"""The z-score of a two-sided 95% confidence interval."""


def compute_expected_score(elo_difference: float) -> float:
    return (1 + math.tanh(elo_difference / ELO_PER_LOGIT / 2)) / 2


def compute_elo_difference(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))
