"""Hard problems with rows: noise for sampled gradients, and streams of losses."""

import math
from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from boundbench.challenges.shapes import Centred, require
from boundbench.problems.constants import Bounds
from boundbench.problems.domains import Domain
from boundbench.problems.inputs import Matrix, Vector
from boundbench.problems.objective import Objective
from boundbench.problems.penalties import Penalty
from boundbench.problems.solved import Solved, Tangent


class Sum(Solved):
    """The plain mean of `size` convex functions."""

    @abstractmethod
    def row_value(self, w: Vector, index: int) -> float: ...

    @abstractmethod
    def row_gradient(self, w: Vector, index: int) -> Vector: ...

    def sample_gradient(self, w: Vector, rng: np.random.Generator) -> Vector:
        return self.row_gradient(w, int(rng.random() * self.size))

    def row(self, index: int) -> Objective:
        return _Row(self, index)

    def __repr__(self) -> str:
        return f"{super().__repr__()}, with {self.size} rows"


class _Row(Objective):
    def __init__(self, whole: Sum, index: int) -> None:
        self.whole, self.index, self.dimension = whole, index, whole.dimension

    def value(self, w: Vector) -> float:
        return self.whole.row_value(w, self.index)

    def gradient(self, w: Vector) -> Vector:
        return self.whole.row_gradient(w, self.index)

    def bounds(self, domain: Domain) -> Bounds:
        return self.whole.row_bounds(domain, alike=True)

    @property
    def key(self) -> str:
        return f"{self.whole.key}:{self.index}"


class Noisy(Sum):
    """Row i is `mean`, with its h counted shares[i] times, plus noise[i]·(w − centre)."""

    fields = ("mean", "shares", "noise")

    def __init__(self, mean: Centred, shares: ArrayLike, noise: Matrix) -> None:
        self.mean, self.formula = mean, mean.formula
        self.shares, self.noise = np.asarray(shares, np.float64), np.asarray(noise, np.float64)
        self.size, self.dimension = self.noise.shape
        self._shares = self.shares.tolist()
        bias = np.abs(self.noise.mean(axis=0)).max()
        require(bias <= 1e-14 * np.abs(self.noise).max(), "its noise is biased")
        fair = self.shares.shape == (self.size,) and abs(self.shares.mean() - 1) <= 1e-14
        require(bool(fair and self.shares.min() >= 0), "its rows do not add up")

    def value(self, w: Vector) -> float:
        return self.mean.value(w)

    def gradient(self, w: Vector) -> Vector:
        return self.mean.gradient(w)

    def row_value(self, w: Vector, index: int) -> float:
        noise = float(self.noise[index] @ (w - self.mean.centre))
        return self.mean.value(w, self._shares[index]) + noise

    def row_gradient(self, w: Vector, index: int) -> Vector:
        return self.mean.gradient(w, self._shares[index]) + self.noise[index]

    def bounds(self, domain: Domain) -> Bounds:
        return self.mean.bounds(domain)

    def row_bounds(self, domain: Domain, alike: bool) -> Bounds:
        whole, sizes = self.mean.bounds(domain), np.linalg.norm(self.noise, axis=1)
        if (uneven := np.abs(self.shares - 1)).any():
            steepest = self.mean.steepest(domain, np.zeros(self.dimension))
            sizes += steepest if math.isinf(steepest) else uneven * steepest
        L = float(self.shares.max()) * self.mean.smoothness + whole.mu
        return Bounds(whole.G + sizes.max(), L, whole.mu, math.sqrt(np.mean(sizes**2)))

    def tangent(self, domain: Domain) -> Tangent:
        return self.mean.tangent(domain)

    def reach(self, start: Vector, penalty: Penalty, domain: Domain) -> float | None:
        return self.mean.reach(start, penalty, domain)

    def played(self, rounds: int) -> Objective:
        require(rounds % self.size == 0, f"a stream must play its {self.size} rows equally often")
        return self

    def _definition(self) -> list[ArrayLike]:
        return [*self.mean._definition(), self.shares, self.noise]


class LinearStream(Sum):
    """A stream: the loss of round t is slopes[t]·w + mu·‖w‖²/2."""

    fields = ("slopes", "mu")
    formula = "1/T sum_t s_t dot w + mu/2 norm(w)^2"

    def __init__(self, slopes: Matrix, mu: float) -> None:
        self.slopes, self.mu = np.asarray(slopes, np.float64), float(mu)
        self.size, self.dimension = self.slopes.shape
        self._mean = self.slopes.mean(axis=0)
        require(self.mu >= 0, "mu is negative")

    def value(self, w: Vector) -> float:
        return float((self._mean + self.mu / 2 * w) @ w)

    def gradient(self, w: Vector) -> Vector:
        return self._mean + self.mu * w

    def row_value(self, w: Vector, index: int) -> float:
        return float(self.slopes[index].dot(w) + (self.mu / 2 * w.dot(w) if self.mu else 0.0))

    def row_gradient(self, w: Vector, index: int) -> Vector:
        return self.slopes[index] + self.mu * w if self.mu else self.slopes[index].copy()

    def bounds(self, domain: Domain) -> Bounds:
        return Bounds(float(np.linalg.norm(self._mean)) + self._pull(domain), self.mu, self.mu)

    def row_bounds(self, domain: Domain, alike: bool) -> Bounds:
        G = float(np.linalg.norm(self.slopes, axis=1).max()) + self._pull(domain)
        return Bounds(G, self.mu, self.mu, math.sqrt(self.slopes.var(axis=0).sum()))

    def tangent(self, domain: Domain) -> Tangent:
        point = domain.project(-self._mean / self.mu) if self.mu else domain.extreme(-self._mean)
        return Tangent(point, self.value(point), self.gradient(point))

    def played(self, rounds: int) -> Objective:
        if rounds % self.size == 0:
            return self
        return LinearStream(np.resize(self.slopes, (rounds, self.dimension)), self.mu)

    def _pull(self, domain: Domain) -> float:
        return self.mu * domain.outer_radius(self.dimension) if self.mu else 0.0
