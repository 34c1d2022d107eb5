"""Working sets for an l1 penalty: the non-zero weights, and the zeros of steepest gradient."""

from abc import abstractmethod
from typing import Any

import numpy as np

from boundbench.compiled.jit import kernel
from boundbench.problems.inputs import Indices, Matrix, Vector, is_sparse
from boundbench.problems.rows import add_row, as_rows
from boundbench.reference.hessians import MOST_COLUMNS, Gram, Hessian
from boundbench.reference.lasso import best_coordinate

_NEAR = 0.93  # of l1: a gradient this large may pass it once the other weights have moved
_MEMORY = 6  # sweeps that one extrapolation combines
_MOST_SWEEPS = 300  # in one step
_SPARE = 8  # this many times the working set is transposed, so that it seldom needs doing again
_CACHED_NUMBERS = 4 * 10**6  # a matrix that fits the cache is transposed faster than it is sliced


class WorkingSet(Hessian):
    least: int  # columns that there is always room for
    growth: float  # room for this many times the non-zero weights
    columns: Indices = np.arange(0)

    def step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        scores = np.where(w != 0, np.inf, np.abs(gradient))
        wanted = int(np.count_nonzero(scores > l1))
        room = max(int(self.growth * np.count_nonzero(w)), self.least)
        if not (self.columns.size and np.count_nonzero(scores[self.columns] > l1) == wanted):
            near = min(_NEAR * l1, scores.max()) if w.size > self.least else 0.0
            self.columns = np.flatnonzero(scores >= near)
            if self.columns.size > room:
                steepest = np.argpartition(-scores[self.columns], room)[:room]
                self.columns = np.sort(self.columns[steepest])
            self._prepare(scores)
        step, chosen = np.zeros_like(w), w[self.columns]
        step[self.columns] = moves = self._step(chosen, gradient[self.columns], l1, t, tolerance)
        same_signs = np.array_equal(np.sign(chosen), np.sign(chosen + moves))
        self.complete = chosen.size == w.size or (wanted <= room and same_signs)
        return step

    def _prepare(self, scores: Vector) -> None:
        """After `columns` have changed."""

    @abstractmethod
    def _step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        """On `columns` alone."""


class GramSet(WorkingSet):
    """Exact steps on the Gram matrix of the set."""

    least, growth = 200, 1.5

    def reweigh(self, weights: Vector) -> None:
        self.weights = weights
        self.gram: Gram | None = None
        self.known: Matrix = ()

    def _prepare(self, scores: Vector) -> None:
        """The columns that stay go first, and keep their part of the Gram matrix."""
        self.known = ()
        if self.gram and self.columns.size < scores.size:
            old = self.gram.columns
            stay = np.flatnonzero(np.isin(old, self.columns))
            self.columns = np.append(old[stay], np.setdiff1d(self.columns, old, assume_unique=True))
            self.known = self.gram.matrix.take(stay, 0).take(stay, 1)

    def _step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        if w.size > MOST_COLUMNS:
            raise ArithmeticError("too many weights are not 0")
        if self.gram is None or self.gram.columns is not self.columns:
            self.gram = Gram(self.X, self.centred, self.columns)
            self.gram.reweigh(self.weights, self.known)
        return self.gram.step(w, gradient, l1, t, tolerance)


class DescentSet(WorkingSet):
    """Coordinate descent on the columns, extrapolated as in Bertrand and Massias (2021)."""

    least, growth = 500, 4

    def __init__(self, X: Matrix, centred: bool) -> None:
        super().__init__(X, centred)
        self.stored: Indices = np.arange(0)  # the columns that are rows of `features`

    def _prepare(self, scores: Vector) -> None:
        """Transposing a large matrix outlasts the descent, so only its steepest columns are."""
        if not np.isin(self.columns, self.stored).all():
            X, count = self.X, _SPARE * self.columns.size
            self.stored = np.arange(scores.size)
            if X.size > _CACHED_NUMBERS and 0 < 4 * count < scores.size:
                steepest = np.union1d(self.columns, np.argpartition(-scores, count)[:count])
                # In text the steepest words are also the commonest, so slicing would save nothing.
                if not is_sparse(X) or np.isin(X.indices[::101], steepest).mean() < 0.5:
                    X, self.stored = X[:, steepest], steepest
            self.features = as_rows(X.T.tocsr() if is_sparse(X) else np.ascontiguousarray(X.T))
        self.places = np.searchsorted(self.stored, self.columns)

    def reweigh(self, weights: Vector) -> None:
        self.weights, self.total = weights, weights.sum()

    def predictions(self, step: Vector) -> Vector:
        return self.z

    def _step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        features, columns, weights, total = self.features, self.places, self.weights, self.total
        sums, squares = _moments(features, columns, weights)
        means = sums / total * self.centred
        diagonal = np.maximum(squares - total * means**2, 1e-12 * squares.max()) + t
        model = np.array([w, gradient, means, diagonal])

        def value(step: Vector, z: Vector) -> float:
            curved = (weights * z) @ z - total * (means @ step) ** 2 + t * (step @ step)
            penalties = np.where(w * (w + step) > 0, np.sign(w) * step, abs(w + step) - abs(w))
            return gradient @ step + curved / 2 + l1 * penalties.sum()

        steps, self.z = np.zeros((_MEMORY, w.size)), np.zeros(weights.size)
        for _ in range(_MOST_SWEEPS // _MEMORY):
            self.residual = _sweeps(features, columns, weights, total, model, l1, t, steps, self.z)
            if not self.residual > tolerance:
                break
            guess = _extrapolated(steps)
            guess = np.where((w + guess) * (w + steps[-1]) > 0, guess, -w)
            z = _combination(features, columns, guess, weights.size)
            if value(guess, z) < value(steps[-1], self.z):
                steps[-1], self.z = guess, z
        return steps[-1]


def _extrapolated(points: Matrix) -> Vector:
    """Anderson's method: the affine combination of the points whose moves cancel best."""
    moves = np.diff(points, axis=0)
    products = moves @ moves.T
    products = products / products.trace() + 1e-12 * np.eye(len(moves))
    shares = np.linalg.solve(products, np.ones(len(moves)))
    return points[-1] + (shares / shares.sum()) @ (points[1:] - points[-1])


@kernel
def _moments(features: Any, columns: Indices, weights: Vector) -> tuple[Vector, Vector]:
    sums, squares = np.empty(columns.size), np.empty(columns.size)
    for j in range(columns.size):
        (start, length), total, size = features.span(columns[j]), 0.0, 0.0
        for offset in range(length):
            x, weight = features.values[start + offset], weights[features.column(start, offset)]
            total, size = total + weight * x, size + weight * x * x
        sums[j], squares[j] = total, size
    return sums, squares


@kernel
def _combination(features: Any, columns: Indices, factors: Vector, size: int) -> Vector:
    z = np.zeros(size)
    for j in range(columns.size):
        if factors[j]:
            add_row(features, columns[j], factors[j], z)
    return z


@kernel
def _sweeps(
    features: Any,
    columns: Indices,
    weights: Vector,
    total: float,
    model: Matrix,
    l1: float,
    t: float,
    steps: Matrix,
    z: Vector,
) -> float:
    """From the last row of `steps`, record one sweep in each row, and keep z = X·step.

    Returns the norm of the gradients that the last sweep removed.
    """
    w, gradient, means, diagonal = model[0], model[1], model[2], model[3]
    step, shift = steps[-1].copy(), 0.0
    for j in range(w.size):
        shift += means[j] * step[j]
    for sweep in range(len(steps)):
        squares = 0.0
        for j in range(w.size):
            old = w[j] + step[j]
            if old != 0 or sweep == 0 or sweep == len(steps) - 1:  # zeros seldom move
                slope = gradient[j] + t * step[j] - total * means[j] * shift
                start, length = features.span(columns[j])
                for offset in range(length):
                    row = features.column(start, offset)
                    slope += features.values[start + offset] * weights[row] * z[row]
                new = best_coordinate(old, slope, diagonal[j], l1)
                if new != old:
                    add_row(features, columns[j], new - old, z)
                    step[j], shift = new - w[j], shift + (new - old) * means[j]
                    squares += ((new - old) * diagonal[j]) ** 2
            steps[sweep, j] = step[j]
    return np.sqrt(squares)
