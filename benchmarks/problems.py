"""Generated data for the solver benchmarks."""

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.peers import LAM, RADIUS

SETTINGS = {"penalty": "squared_l2", "lam": LAM, "radius": RADIUS}


def dense(rows, features, seed=0):
    """Unit rows, and the labels of a plane seen through noise."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    return X, _labels(X, rng)


def sparse(rows, features, nonzeros, seed=0):
    rng = np.random.default_rng(seed)
    columns = rng.integers(features, size=rows * nonzeros, dtype=np.int32)
    values = rng.choice([-1.0, 1.0], columns.size) / nonzeros**0.5
    starts = np.arange(rows + 1, dtype=np.int32) * nonzeros
    X = csr_matrix((values, columns, starts), shape=(rows, features))
    X.sum_duplicates()
    return X, _labels(X, rng)


def _labels(X, rng):
    scores = X @ rng.standard_normal(X.shape[1])
    return np.sign(scores + 0.5 * rng.standard_normal(scores.size))
