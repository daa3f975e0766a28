"""Fits Elo ratings to all pairs at once, by maximum likelihood with a weak prior.

Every term of the cost depends on the difference between two strengths: a pairing's results, or the prior that
relates a version to its predecessor or to the population mean. The anchor is fitted like any other version and only
shifts the scale afterwards, so thousands of weak priors cannot add up to a bias relative to it.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit

from maklum_engine.rating.elo import ELO_PER_LOGIT, Z_95
from maklum_engine.rating.laplacian import Floats, Indexes, Laplacian

POPULATION_STDDEV = 500
"""The prior's standard deviation, in Elo, around the population mean. It has the weight of half a pair."""
STEP_STDDEV = 300
"""The standard deviation around a predecessor, once the two versions have FULL_STEP_PAIRS pairs in total."""
FULL_STEP_PAIRS = 400

_POPULATION_PRIOR_PAIRS = (2 * ELO_PER_LOGIT / POPULATION_STDDEV) ** 2
"""The number of even pairs that carry as much information as the population prior."""
_TOLERANCE = 0.01 / ELO_PER_LOGIT
_MAX_ITERATIONS = 200


@dataclass(frozen=True)
class Fit:
    elo: dict[int, float]
    margin: dict[int, float]
    """Half the 95% interval, relative to the mean of all versions weighted by their Fisher information."""


def fit_ratings(
    pairings: NDArray[np.integer],
    *,
    anchor: int,
    anchor_elo: float,
    predecessors: Mapping[int, int] | None = None,
    start: Mapping[int, float] | None = None,
    margins_for: Collection[int] = (),
) -> Fit:
    """Rate every version named in `pairings`, `anchor`, `predecessors` or `margins_for`.

    A row of `pairings` is two versions, then the pairs that the first won, drew and lost. `start` contains
    initial ratings, which speed up convergence and do not change the result. `predecessors` maps a version to the
    previous version of its bot, which has a lower id.
    """
    rows = np.asarray(pairings, dtype=np.int64).reshape(-1, 5)
    rows = rows[rows[:, 0] != rows[:, 1]]
    lineage = np.array(list((predecessors or {}).items()), dtype=np.int64).reshape(-1, 2)
    margin_versions = np.fromiter(margins_for, dtype=np.int64)
    versions = np.unique(np.concatenate([rows[:, 0], rows[:, 1], lineage.ravel(), margin_versions, [anchor]]))

    def get_indexes(ids: NDArray[np.int64]) -> Indexes:
        return np.searchsorted(versions, ids)

    posterior = _Posterior(len(versions), get_indexes(rows[:, :2]), rows[:, 2:], get_indexes(lineage))
    initial_elos = np.array([(start or {}).get(version, anchor_elo) for version in versions.tolist()])
    strengths = posterior.find_mode(initial_elos / ELO_PER_LOGIT)
    elos = anchor_elo + (strengths - strengths[np.searchsorted(versions, anchor)]) * ELO_PER_LOGIT
    margins = Z_95 * ELO_PER_LOGIT * np.sqrt(posterior.compute_variances(strengths, get_indexes(margin_versions)))
    return Fit(
        elo=dict(zip(versions.tolist(), elos.tolist(), strict=True)),
        margin=dict(zip(margin_versions.tolist(), margins.tolist(), strict=True)),
    )


def _compute_lineage_prior(lineage: Indexes, pair_totals: Floats) -> tuple[Floats, Floats]:
    """For each (version, predecessor) row: the share of the predecessor's strength inherited, and the precision.

    The share is the reliability of the pairs played up to the predecessor. The rest is the population prior.
    The step variance grows with the pairs of the two versions, so consecutive versions with few pairs are pooled,
    and selecting the highest rated of them gains little.
    """
    cumulative_pairs = pair_totals.copy()
    for version, predecessor in sorted(lineage.tolist()):
        cumulative_pairs[version] += cumulative_pairs[predecessor]
    predecessor_pairs = cumulative_pairs[lineage[:, 1]]
    share = predecessor_pairs / (predecessor_pairs + _POPULATION_PRIOR_PAIRS)
    step_variance = STEP_STDDEV**2 * np.minimum(1, pair_totals[lineage].sum(axis=1) / FULL_STEP_PAIRS)
    return share, ELO_PER_LOGIT**2 / (share**2 * step_variance + (1 - share**2) * POPULATION_STDDEV**2)


class _Posterior:
    """The posterior distribution of the strengths, which are in logits with the population mean at zero."""

    def __init__(self, version_count: int, sides: Indexes, counts: NDArray[np.int64], lineage: Indexes) -> None:
        wins, draws, losses = counts.T
        self.points = wins + draws / 2
        self.pairs = (wins + draws + losses).astype(float)
        self.sides = sides
        pair_totals = np.bincount(sides.ravel(), self.pairs.repeat(2), version_count).astype(float)
        inherited_share, self.step_precision = _compute_lineage_prior(lineage, pair_totals)
        self.population_precision = np.full(version_count, (ELO_PER_LOGIT / POPULATION_STDDEV) ** 2)
        # The small remainder keeps the matrix nonsingular even if the predecessors form a cycle.
        self.population_precision[lineage[:, 0]] *= 1e-6
        coefficients = np.concatenate([np.ones(len(sides)), inherited_share])
        self.laplacian = Laplacian(np.concatenate([sides, lineage]), coefficients, self.population_precision)

    def find_mode(self, strengths: Floats) -> Floats:
        """Newton's method from `strengths`. The cost is convex, so halving each step that raises it converges."""
        strengths = strengths - np.average(strengths, weights=self.population_precision)
        cost = self._compute_cost(strengths)
        for _ in range(_MAX_ITERATIONS):
            leads, steps = self._compute_differences(strengths)
            residuals = np.concatenate([self.points - self.pairs * expit(leads), -self.step_precision * steps])
            gradient = self.laplacian.incidence.T @ residuals - self.population_precision * strengths
            step = self.laplacian.solve_system(self._compute_edge_weights(leads), gradient)
            if np.abs(step).max() < _TOLERANCE:
                return strengths + step
            # The tolerance covers rounding error, which near the optimum exceeds the improvement of a step.
            while (next_cost := self._compute_cost(strengths + step)) > cost * (1 + 1e-12):
                step /= 2
            strengths, cost = strengths + step, next_cost
        raise ArithmeticError(f"The rating fit did not converge in {_MAX_ITERATIONS} iterations.")

    def compute_variances(self, strengths: Floats, indexes: Indexes) -> Floats:
        if not len(indexes):
            return np.empty(0)
        edge_weights = self._compute_edge_weights(self._compute_differences(strengths)[0])
        information = np.bincount(self.sides.ravel(), edge_weights[: len(self.pairs)].repeat(2), len(strengths))
        return self.laplacian.compute_variances(
            edge_weights, indexes, mean_weights=information / (information.sum() or 1)
        )

    def _compute_differences(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Each pairing's lead, and each version's step from the strength that it inherits."""
        differences = self.laplacian.incidence @ strengths
        return differences[: len(self.pairs)], differences[len(self.pairs) :]

    def _compute_edge_weights(self, leads: Floats) -> Floats:
        expected = expit(leads)
        return np.concatenate([self.pairs * expected * (1 - expected), self.step_precision])

    def _compute_cost(self, strengths: Floats) -> float:
        """The negative log posterior, up to a constant."""
        leads, steps = self._compute_differences(strengths)
        negative_log_likelihood = (self.pairs - self.points) * leads - self.pairs * log_expit(leads)
        prior = (self.step_precision * steps**2).sum() + (self.population_precision * strengths**2).sum()
        return float(negative_log_likelihood.sum() + prior / 2)
