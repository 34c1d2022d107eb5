"""Hold out test rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundbench.errors import InputError
from boundbench.hashing import derive_seed


def held_out(rows: int, fraction: float, seed: int) -> NDArray[np.bool_]:
    """Marks a uniformly random set of rows. Both sides keep their order, which `ogd` plays."""
    size = round(rows * fraction)
    if not 0 < size < rows:
        side = "training" if size else "test"
        raise InputError(f"`test_fraction: {fraction}` of {rows} rows leaves no {side} rows")
    return np.random.default_rng(derive_seed(seed, "split")).permutation(rows) < size


def split(X: Any, y: Any, fraction: float | None, seed: int) -> tuple[Any, Any, Any, Any]:
    """X, y, X_test and y_test."""
    if fraction is None:
        return X, y, None, None
    test = held_out(len(y), fraction, seed)
    return X[~test], y[~test], X[test], y[test]
