"""Smaller problems with the same optimum. Each hands its problem to `solve` and maps the answer back."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from boundbench.problems.domains import Ball
from boundbench.problems.inputs import Matrix, Vector, is_sparse
from boundbench.problems.losses import Loss
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Problem
from boundbench.reference.best import Best, Iterate
from boundbench.reference.bracket import data_of
from boundbench.reference.hessians import Gram
from boundbench.reference.newton import newton

Solve = Callable[[Problem], Best]
FIRST_COLUMNS = 100


def with_rows(problem: Problem, X: Matrix) -> Problem:
    """The same labels, weights, penalty and domain, on other features."""
    data = data_of(problem)
    return Problem(MeanLoss(X, data.y, data.loss, data.weights), problem.penalty, problem.domain)


def same_variables(other: Problem, solve: Solve) -> Iterator[Iterate]:
    found = solve(other)
    yield Iterate(found.point, found.dual, inner=found.method)


def enclosing_ball(problem: Problem) -> Problem:
    return problem.replace(domain=Ball(problem.domain.outer_radius(problem.dimension)))


def weighted_rows(problem: Problem, solve: Solve) -> Iterator[Iterate]:
    """Leave out the rows of weight 0."""
    data = data_of(problem)
    kept, dual = data.weights > 0, np.zeros(data.size)
    rest = MeanLoss(data.X[kept], data.y[kept], data.loss, data.weights[kept])
    found = solve(problem.replace(rest))
    dual[kept] = found.dual
    yield Iterate(found.point, dual, inner=found.method)


def row_space(problem: Problem) -> tuple[Problem, Callable[[Vector], Vector]]:
    """A radial problem in an orthonormal basis of its rows' span, and the map back from there."""
    X = data_of(problem).X
    if not is_sparse(X):
        basis, factor = np.linalg.qr(X.T)
        return with_rows(problem, np.ascontiguousarray(factor.T)), lambda v: basis @ v
    squares, vectors = np.linalg.eigh((X @ X.T).toarray())
    kept = squares > 1e-14 * squares[-1]
    sizes, vectors = np.sqrt(squares[kept]), np.ascontiguousarray(vectors[:, kept])
    return with_rows(problem, vectors * sizes), lambda v: (vectors @ (v / sizes)) @ X


def in_row_space(problem: Problem, solve: Solve) -> Iterator[Iterate]:
    reduced, lift = row_space(problem)
    found = solve(reduced)
    yield Iterate(lift(found.point), found.dual, inner=found.method)


def steepest_columns(problem: Problem, solve: Solve, most: int) -> Iterator[Iterate]:
    """Hold the other coordinates at 0, and let in more while some gradient outside is steeper."""
    data = data_of(problem)
    dual = data.loss.slope(0 * data.y, data.y)
    columns = np.zeros(0, dtype=int)
    while columns.size < min(most, data.dimension):
        u = (data.weights * -dual) @ data.X
        urge = u if problem.domain.flat else np.abs(u)
        urge[columns] = -np.inf
        room = min(max(FIRST_COLUMNS, columns.size), data.dimension - columns.size)
        columns = np.union1d(columns, np.argsort(-urge, kind="stable")[:room])
        X = data.X[:, columns]
        found = solve(with_rows(problem, X if is_sparse(X) else np.ascontiguousarray(X)))
        point, dual = np.zeros(data.dimension), found.dual
        point[columns] = found.point
        yield Iterate(point, dual, inner=found.method)


def band_size(problem: Problem) -> int:
    """Rows near the kink that are likely to include all those on it."""
    return 10 * problem.dimension + 200


def rows_near_kink(problem: Problem, solve: Solve) -> Iterator[Iterate]:
    """Keep the rows near the kink, and replace those on each side by their mean.

    The loss is linear on each side, so this is exact once no replaced row has changed sides.
    """
    data = data_of(problem)
    band = band_size(problem)
    point = _smoothed_optimum(problem, band)
    residuals = data.X @ point - data.y
    above, distances = residuals > 0, np.abs(residuals)
    groups = above + 2 * (data.loss.classifies & (data.y > 0))
    near = np.zeros(data.size, dtype=bool)
    while True:
        near |= distances <= _least(distances, band)
        shares = np.array([data.weights * (~near & (groups == group)) for group in range(4)])
        present = shares.any(axis=1)
        found = solve(problem.replace(_folded(data, near, shares[present])))
        dual = found.dual[near.sum() + np.cumsum(present) - 1][groups]
        dual[near] = found.dual[: near.sum()]
        yield Iterate(found.point, dual, inner=found.method)
        crossed = ~near & ((data.X @ found.point > data.y) != above)
        if not crossed.any():
            return
        band *= 2
        near |= crossed & (distances <= _least(distances[crossed], band))


def _folded(data: MeanLoss, near: Any, shares: Any) -> MeanLoss:
    totals = shares.sum(axis=1)
    means, labels = (shares @ data.X) / totals[:, None], (shares @ data.y) / totals
    if is_sparse(data.X):
        from scipy.sparse import csr_array, vstack

        X = vstack([data.X[near], csr_array(means)], format="csr")
    else:
        X = np.vstack([data.X[near], means])
    y = np.append(data.y[near], np.sign(labels) if data.loss.classifies else labels)
    return MeanLoss(X, y, data.loss, np.append(data.weights[near], totals))


def _least(values: Vector, count: int) -> float:
    """The greatest of the `count` least values."""
    place = min(count, values.size) - 1
    return float(np.partition(values, place)[place])


class _Rounded:
    """A kinked loss whose slope changes evenly within `width` of the kink."""

    def __init__(self, loss: Loss, y: Vector, width: float) -> None:
        least, greatest = loss.slope_range(y)
        self.middle, self.half, self.width = (greatest + least) / 2, (greatest - least) / 2, width

    def value(self, z: Vector, y: Vector) -> Vector:
        residuals = z - y
        inner = np.clip(residuals, -self.width, self.width)
        rounded = inner * (residuals - inner / 2) / self.width + self.width / 2
        return self.middle * residuals + self.half * rounded

    def slope(self, z: Vector, y: Vector) -> Vector:
        return self.middle + self.half * np.clip((z - y) / self.width, -1, 1)

    def curvature(self, z: Vector, y: Vector) -> Vector:
        return (np.abs(z - y) <= self.width) * (self.half / self.width)


def _smoothed_optimum(problem: Problem, band: int) -> Vector:
    """Round the kink less and less, until only about `band` rows feel it."""
    data, point = data_of(problem), problem.start
    rows = float(data.size)
    while rows > band:
        distances = np.abs(data.X @ point - data.y)
        if not (width := _least(distances, int(rows))):
            break
        for iterate in islice(newton(problem, Gram, _Rounded(data.loss, data.y, width), point), 10):
            point = iterate.point
            if iterate.gap < 0.1 * (rows / data.size) ** 2:
                break
        rows /= 3
    return point
