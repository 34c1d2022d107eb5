"""The objective of a linear model: a weighted mean of one loss over rows of data."""

import hashlib
import math
from functools import cached_property

import numpy as np

from boundbench.compiled.jit import kernel
from boundbench.errors import InputError
from boundbench.hashing import digest
from boundbench.problems.constants import Bounds, Reading
from boundbench.problems.domains import Domain
from boundbench.problems.gram import gram_matrix, schur_bound
from boundbench.problems.inputs import (
    Indices,
    Intercept,
    Matrix,
    Vector,
    is_sparse,
    with_intercept,
)
from boundbench.problems.intercept import WithIntercept
from boundbench.problems.interval import intercept_interval
from boundbench.problems.losses import Loss
from boundbench.problems.objective import Objective
from boundbench.problems.penalties import Penalty
from boundbench.problems.rounding import ROUNDOFF
from boundbench.problems.rows import (
    CHECKED_ROWS,
    DenseRows,
    SparseRows,
    as_rows,
    norms_and_checksums,
    row_norms,
)

GRAM_LIMIT = 2000  # above this many rows and columns, ‖X‖ is bounded rather than computed


class MeanLoss(Objective):
    """Takes checked input: X from `as_matrix`, y as the loss reads it, and weights.

    The weights sum to 1, except for one row or some rounds of a weighted stream. An intercept is a
    last coordinate whose feature is 1. `given` lacks that column, and so needs no copy.
    """

    def __init__(
        self,
        X: Matrix,
        y: Vector,
        loss: Loss,
        weights: Vector | None = None,
        intercept: Intercept = False,
    ) -> None:
        self.given, self.y, self.loss, self.intercept = X, y, loss, intercept
        self.size, self.dimension = X.shape[0], X.shape[1] + bool(intercept)
        self.free_intercept = intercept is True
        self.weighted = weights is not None
        self._weights = weights
        self.given_rows = as_rows(X)

    @cached_property
    def X(self) -> Matrix:
        """The rows with the intercept's column, if there is one."""
        if not self.intercept:
            return self.given
        self.check_unchanged(thorough=True)
        return with_intercept(self.given)

    @cached_property
    def rows(self) -> DenseRows | SparseRows:
        return as_rows(self.X)

    @cached_property
    def weights(self) -> Vector:
        return np.full(self.size, 1 / self.size) if self._weights is None else self._weights

    @cached_property
    def one_class(self) -> bool:
        """Whether at most one of two classes has any weight, as in the first rounds of a stream."""
        labels = self.y[self.weights > 0] if self.weighted else self.y
        return self.loss.classifies and bool((labels == labels[:1]).all())

    def predict(self, w: Vector) -> Vector:
        """X·w."""
        return self.given @ w[:-1] + w[-1] if self.intercept else self.given @ w

    def combine(self, factors: Vector) -> Vector:
        """The sum of factor·row."""
        summed = factors @ self.given
        return np.append(summed, factors.sum()) if self.intercept else summed

    def value(self, w: Vector) -> float:
        return float(np.sum(self.weights * self.loss.value(self.predict(w), self.y)))

    def gradient(self, w: Vector) -> Vector:
        return self.combine(self.weights * self.loss.slope(self.predict(w), self.y))

    def sample_gradient(self, w: Vector, rng: np.random.Generator) -> Vector:
        row = int(self.draw(rng, 1)[0])
        features = self.features(row)
        return self.loss.slope(features @ w, self.y[row]) * features

    def features(self, row: int) -> Vector:
        """One row, dense."""
        if not is_sparse(self.X):
            return self.X[row]
        stored = slice(*self.X.indptr[row : row + 2])
        dense = np.zeros(self.dimension)
        dense[self.X.indices[stored]] = self.X.data[stored]
        return dense

    def draw(self, rng: np.random.Generator, count: int) -> Indices:
        """Rows drawn independently, by weight. Shuffled epochs would fall outside SGD's theorem."""
        if not self.weighted:
            return rng.integers(self.size, size=count)
        return _first_above(*self._cumulative, rng.random(count))

    def in_turn(self, first: int, count: int) -> Indices:
        """The rows of `count` online rounds from round `first`: in order, cycling."""
        first %= self.size
        cycle = np.arange(first, first + min(count, self.size))
        cycle[self.size - first :] -= self.size
        return cycle if count <= self.size else np.resize(cycle, count)

    def played(self, rounds: int) -> MeanLoss:
        """A round pays its row's loss times the row's weight, scaled to a mean of 1."""
        cycles, rest = divmod(rounds, self.size)
        if rest == 0:
            return self
        visits = np.full(self.size if cycles else rest, float(cycles))
        visits[:rest] += 1
        if self.weighted:
            visits *= self.size * self.weights[: visits.size]
        if cycles:
            return self.reweighted(visits / rounds)
        return self.subset(slice(rest), visits / rounds if self.weighted else None)

    def row(self, index: int) -> MeanLoss:
        one = slice(index, index + 1)
        return self.subset(one, self.size * self.weights[one])

    def subset(self, rows: Indices | slice, weights: Vector | None = None) -> MeanLoss:
        """The mean over these rows: plain, or with new weights."""
        return MeanLoss(self.given[rows], self.y[rows], self.loss, weights, self.intercept)

    def reweighted(self, weights: Vector) -> MeanLoss:
        return MeanLoss(self.given, self.y, self.loss, weights, self.intercept)

    def intercept_interval(self, domain: Domain) -> tuple[float, float]:
        return intercept_interval(self, domain)

    def bounds(self, domain: Domain) -> Bounds:
        spectral, radius = self.spectral_norm, domain.outer_radius(self.dimension)
        if not spectral:
            return Bounds(0.0, 0.0)
        G, L = self.loss.gradient_bound(self, radius), self._smoothness(spectral)
        if isinstance(domain, WithIntercept) and math.inf > L:  # the interval may lie far from 0
            centre = np.append(np.zeros(self.dimension - 1), (domain.low + domain.high) / 2)
            slope = np.linalg.norm(self.gradient(centre)) + (self.size + 2) * 2 * ROUNDOFF * G
            G = min(G, float(slope) + L * domain.reach(centre))
        return Bounds(G, L)

    def row_bounds(self, domain: Domain, alike: bool) -> Bounds:
        norms, longest, slopes = self.norms, self.norms, self._slope_bounds(domain)
        sizes, steepest = (norms, slopes) if isinstance(slopes, float) else (norms * slopes, 1.0)
        if self.weighted:
            factors = self.size * self.weights if alike else np.sign(self.weights)
            sizes, longest = np.where(factors > 0, sizes, 0) * factors, norms * np.sqrt(factors)
        drawn = self.weighted and not alike
        mean_square = self.weights @ sizes**2 if drawn else sizes @ sizes / self.size
        if not sizes.any():  # however steep the loss is
            return Bounds(0.0, 0.0)
        G, sigma = steepest * sizes.max(), steepest * math.sqrt(mean_square)
        return Bounds(float(G), self._smoothness(float(longest.max())), sigma=sigma)

    def _slope_bounds(self, domain: Domain) -> Vector | float:
        """For each row, or for all, a bound on the loss's slope over the domain."""
        if not domain.bounded:
            return float(np.max(self.loss.slope_bound(np.array([math.inf]), np.zeros(1))))
        free, order = isinstance(domain, WithIntercept), float(domain.dual_order)
        if order == 2:
            norms = self.given_norms if free else self.norms
        else:
            norms = row_norms(self.given_rows if free else self.rows, self.size, order)
        reach, y = domain.radius * norms, self.y
        if isinstance(domain, WithIntercept):
            centre = 0.0 if self.loss.classifies else (domain.low + domain.high) / 2
            reach, y = reach + max(domain.high - centre, centre - domain.low), y - centre
        return self.loss.slope_bound(reach, y)

    def shared_curvature(self, ridge: float, reading: Reading) -> float:
        """Along a free intercept only a quadratic loss curves.

        The form ridge·‖w‖² + c·(x·w + b)² has a least eigenvalue above determinant ÷ trace in the
        plane of x and b. For the whole objective x is the mean row, by Jensen's inequality.
        """
        if not (self.free_intercept and ridge and self.loss.shape == "quadratic"):
            return 0.0
        c: Vector | float = self.loss.smoothness
        norms: Vector | np.floating
        if reading is Reading.WHOLE:
            total = float(self.weights.sum())
            c, norms = c * total, np.linalg.norm(self.combine(self.weights)) / (total or 1)
        elif reading is Reading.ALIKE:  # methods with a table of rows read mu as the ridge's weight
            return 0.0
        elif reading is Reading.IN_TURN:
            c, norms = c * self.size * self.weights, self.norms
        else:
            norms = self.norms[self.weights > 0]
        return float(np.min(ridge * c / (ridge + c * norms**2))) * (1 - 1e-9)

    def gap_bound(self, start: Vector, penalty: Penalty, domain: Domain) -> float:
        """No loss or penalty is negative."""
        if start.any() or not self.loss.classifies:
            z = self.predict(start) if start.any() else np.zeros(self.size)
            return float(self.weights @ self.loss.value(z, self.y)) + penalty.value(start)
        return float(self.loss.value(np.zeros(1), np.ones(1))[0])  # the same for either label

    def check_unchanged(self, thorough: bool) -> None:
        """A copy of X would take longer than a pass of a solver, so X is shared, and watched."""
        count = self.size if thorough else min(self.size, CHECKED_ROWS)
        now = norms_and_checksums(self.given_rows, count)
        if any(
            a.tobytes() != b[: a.size].tobytes() for a, b in zip(now, self._survey, strict=True)
        ):
            raise InputError(
                "X has changed since the problem was built; build it again, or give it X.copy()"
            )

    @property
    def nonzeros(self) -> int:
        return int(np.count_nonzero(self.given_rows.values)) + self.size * bool(self.intercept)

    @property
    def given_norms(self) -> Vector:
        return self._survey[0]

    @cached_property
    def norms(self) -> Vector:
        return np.sqrt(self.given_norms**2 + 1) if self.intercept else self.given_norms

    @cached_property
    def _survey(self) -> tuple[Vector, Vector]:
        return norms_and_checksums(self.given_rows, self.size)

    @property
    def mean_norm(self) -> float:
        return float(np.sum(self.weights * self.norms))

    @cached_property
    def moments(self) -> Vector:
        """The weighted mean of y·x."""
        return self.combine(self.weights * self.y)

    @property
    def correlation(self) -> float:
        """From above. Where the terms cancel, their rounding may be all of a computed gradient."""
        terms = np.sum(self.weights * np.abs(self.y) * self.norms)
        return float(np.linalg.norm(self.moments) + 2 * (self.size + 2) * ROUNDOFF * terms)

    @cached_property
    def gram(self) -> Matrix:
        """The weighted mean of x·xᵀ."""
        return gram_matrix(self.X, self.weights, np.ones(self.dimension))

    @cached_property
    def spectral_norm(self) -> float:
        """An upper bound on ‖X‖/√N. The method depends on X's shape only, not on its storage."""
        if min(self.X.shape) > GRAM_LIMIT:
            return math.sqrt(
                min(np.sum(self.weights * self.norms**2), schur_bound(self.X, self.weights))
            )
        if self.dimension <= self.size:
            gram = self.gram
        else:
            gram = gram_matrix(self.X.T, np.ones(self.dimension), np.sqrt(self.weights))
        # Power iteration would fall short of the norm; the margin covers rounding.
        return math.sqrt(max(0.0, np.linalg.eigvalsh(gram)[-1])) * (1 + 1e-13)

    @cached_property
    def key(self) -> str:
        X = self.given if self.free_intercept else self.X  # the penalty's text tells them apart
        arrays = [X.data, X.indices, X.indptr] if is_sparse(X) else [X]
        hashes = [hashlib.sha256(part.data).hexdigest() for part in (*arrays, self.y, self.weights)]
        return digest(self.loss.name, X.shape, hashes)

    def __repr__(self) -> str:
        return f"mean {self.loss.name} loss on {self.size} × {self.dimension}"

    @cached_property
    def _cumulative(self) -> tuple[Vector, Indices]:
        """The running share, and where a search of it may start for each slice of [0, 1)."""
        running, slices = np.cumsum(self.weights), 1 << self.size.bit_length()
        running /= running[-1]
        return running, np.searchsorted(running, np.arange(slices) / slices, side="right")

    def _smoothness(self, norm: float) -> float:
        return self.loss.smoothness * norm**2 if norm else 0.0


@kernel
def _first_above(running: Vector, starts: Indices, shares: Vector) -> Indices:
    """What bisection would find, in two looks on average."""
    rows = np.empty(shares.size, np.int64)
    for k in range(shares.size):
        rows[k] = starts[int(shares[k] * starts.size)]
    for k in range(shares.size):
        while running[rows[k]] <= shares[k]:
            rows[k] += 1
    return rows
