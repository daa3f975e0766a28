"""The linear algebra of the fit: a graph with a node for each version, whose edge weights are precisions.

The graph's weighted Laplacian is the Hessian of the fit's cost, so its inverse is the covariance of the strengths.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

type Floats = NDArray[np.float64]
type Indexes = NDArray[np.intp]
type Matrix = sparse.csr_array[np.float64]

MAX_EXACT_NODE_COUNT = 2500
"""Inversion takes cubic time and quadratic memory, so the variances of a larger graph are sampled."""
_SAMPLE_COUNT = 48


class Laplacian:
    def __init__(self, edges: Indexes, coefficients: Floats, prior_precision: Floats) -> None:
        """`edges` is an (n, 2) array of node indexes. `prior_precision` is added to the diagonal.

        An edge measures its first node minus its entry in `coefficients` times its second node.
        """
        edge_count, node_count = len(edges), len(prior_precision)
        self.prior_precision = prior_precision
        self.incidence: Matrix = sparse.csr_array(
            (
                np.column_stack([np.ones(edge_count), -coefficients]).ravel(),
                edges.ravel(),
                np.arange(0, 2 * edge_count + 1, 2),
            ),
            shape=(edge_count, node_count),
        )
        self._incidence_transpose = self.incidence.T.tocsr()

    def solve_system(self, weights: Floats, right_hand_side: Floats) -> Floats:
        """Solve `matrix @ x = right_hand_side` for the matrix with edge `weights`."""
        return _run_conjugate_gradient(self._build_matrix(weights), right_hand_side[:, None], tolerance=1e-4)[:, 0]

    def compute_variances(self, weights: Floats, indexes: Indexes, mean_weights: Floats) -> Floats:
        """For each node in `indexes`, the variance of its difference from the mean weighted by `mean_weights`."""
        matrix = self._build_matrix(weights)
        if len(mean_weights) <= MAX_EXACT_NODE_COUNT:
            return _compute_exact_variances(matrix, indexes, mean_weights)
        return self._sample_variances(matrix, weights, indexes, mean_weights)

    def _build_matrix(self, weights: Floats) -> Matrix:
        weighted = self.incidence.copy()
        weighted.data *= weights.repeat(2)
        return sparse.csr_array(self._incidence_transpose @ weighted + sparse.diags_array(self.prior_precision))

    def _sample_variances(self, matrix: Matrix, weights: Floats, indexes: Indexes, mean_weights: Floats) -> Floats:
        """A node's variance conditional on its neighbours is known exactly, and is most of its total variance.

        Only the remainder, the variance of its conditional mean, is estimated by randomly perturbing every edge.
        """
        rng = np.random.default_rng(0)
        matrix_factor = sparse.hstack(
            [self._incidence_transpose * np.sqrt(weights), sparse.diags_array(np.sqrt(self.prior_precision))]
        )
        right_hand_side = [
            np.asarray(matrix_factor @ (rng.random(matrix_factor.shape[1]) - 0.5)) for _ in range(_SAMPLE_COUNT)
        ]
        solutions = _run_conjugate_gradient(matrix, np.column_stack(right_hand_side) * np.sqrt(12), tolerance=1e-2)
        conditional_variances = 1 / matrix.diagonal()[indexes]
        conditional_residuals = conditional_variances[:, None] * (matrix[indexes] @ solutions)
        conditional_means = (
            solutions[indexes] - mean_weights @ solutions - (1 - mean_weights[indexes, None]) * conditional_residuals
        )
        return np.asarray(
            (1 - mean_weights[indexes]) ** 2 * conditional_variances + (conditional_means**2).mean(axis=1)
        )


def _compute_exact_variances(matrix: Matrix, indexes: Indexes, mean_weights: Floats) -> Floats:
    lower = linalg.cholesky(matrix.toarray(order="F"), lower=True, overwrite_a=True, check_finite=False)
    inverse_factor, _ = linalg.lapack.dtrtri(lower, lower=True, overwrite_c=True)
    return np.asarray(((inverse_factor[:, indexes] - (inverse_factor @ mean_weights)[:, None]) ** 2).sum(axis=0))


def _run_conjugate_gradient(matrix: Matrix, right_hand_side: Floats, tolerance: float) -> Floats:
    """Solve for all columns as one flattened vector, with `matrix` scaled to a unit diagonal."""
    scale = 1 / np.sqrt(matrix.diagonal())[:, None]
    scaled = sparse.csr_array(matrix * scale * scale.T)
    operator = LinearOperator(
        shape=(right_hand_side.size, right_hand_side.size),
        matvec=lambda flat: (scaled @ flat.reshape(right_hand_side.shape)).ravel(),
        dtype=np.float64,
    )
    solutions, _ = cg(operator, (right_hand_side * scale).ravel(), rtol=tolerance)
    return np.asarray(solutions.reshape(right_hand_side.shape) * scale)
