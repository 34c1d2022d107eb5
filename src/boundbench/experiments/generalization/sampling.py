"""Training and test rows for a generalisation study.

A bound needs its class fixed before the sample is seen. So the scaling, and the means that fill
missing cells, are fitted on reserved rows, which are used neither to train nor to test.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundbench.data.dataset import Dataset
from boundbench.data.load import draw, load
from boundbench.data.scaling import scale
from boundbench.data.spec import DatasetSpec
from boundbench.experiments.generalization.spec import GeneralizationSpec
from boundbench.hashing import derive_seed
from boundbench.problems.inputs import Matrix, Vector, as_matrix, is_sparse

type Sample = tuple[Matrix, Vector]

MOST_RESERVED = 1000


class Split(NamedTuple):
    """The rows of one repeat."""

    test: Sample
    training: Callable[[int], Sample]  # of a size


type Splitter = Callable[[int], Split]  # of a repeat's number


def fresh_rows(name: str, spec: GeneralizationSpec, source: DatasetSpec, seed: int) -> Splitter:
    """Every sample is drawn anew from the generator."""
    reserved = draw(source, seed, MOST_RESERVED, f"{name}/scaling").X

    def rows(size: int, stream: str) -> Sample:
        data = draw(source, seed, size, f"{name}/{stream}")
        return _prepared(data.X, reserved, source), data.y

    return lambda repeat: Split(
        rows(spec.test_rows, f"test/{repeat}"),
        lambda size: rows(size, f"train/{size}/{repeat}"),
    )


def stored_rows(name: str, spec: GeneralizationSpec, source: DatasetSpec, seed: int) -> Splitter:
    """Each repeat splits all the rows anew, into reserved, training and test rows."""
    # With no rule for missing cells, the reader leaves them as NaN.
    unfilled = source.model_copy(update={"missing": None}) if source.missing == "mean" else source
    data = load(unfilled, seed, scaled=False)
    X, (y, y_test) = data.X, data.signs()
    if y_test is not None and data.X_test is not None:
        from scipy.sparse import vstack

        X, y = (vstack if is_sparse(X) else np.vstack)([X, data.X_test]), np.append(y, y_test)
    ends = np.cumsum([reserved_rows(source, len(y)), spec.sizes[-1], spec.test_rows])

    def split(repeat: int) -> Split:
        order = np.random.default_rng(derive_seed(seed, name, repeat)).permutation(len(y))
        reserved, training, test, _ = np.split(order, ends)

        def rows(chosen: NDArray[np.int64]) -> Sample:
            return _prepared(X[chosen], X[reserved], source), y[chosen]

        return Split(rows(test), lambda size: rows(training[:size]))

    return split


def reserved_rows(source: DatasetSpec, rows: int) -> int:
    fitted = source.scale or source.missing == "mean"
    return min(MOST_RESERVED, math.ceil(rows / 10)) if fitted else 0


def _prepared(X: Matrix, reserved: Matrix, source: DatasetSpec) -> Matrix:
    if source.missing == "mean":
        from sklearn.impute import SimpleImputer

        means = SimpleImputer(keep_empty_features=True).fit(reserved)
        reserved, X = (as_matrix(means.transform(part)) for part in (reserved, X))
    unlabelled = Dataset(reserved, np.ones(reserved.shape[0]), X, np.ones(X.shape[0]))
    return scale(unlabelled, source.scale).X_test
