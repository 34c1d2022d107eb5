"""The first term of a problem: a mean loss over rows of data, or a formula."""

import math
from abc import ABC, abstractmethod

import numpy as np

from boundbench.problems.constants import Bounds, Reading
from boundbench.problems.domains import Domain
from boundbench.problems.inputs import Vector
from boundbench.problems.penalties import Penalty


class Objective(ABC):
    dimension: int
    size = 1  # rows
    labels: list[object] | None = None  # of a classification, the positive one last
    free_intercept = False  # whether the last coordinate is neither penalised nor constrained
    holds_everywhere = True  # whether it is convex and L-smooth outside the domain too

    @abstractmethod
    def value(self, w: Vector) -> float: ...

    @abstractmethod
    def gradient(self, w: Vector) -> Vector: ...

    @abstractmethod
    def bounds(self, domain: Domain) -> Bounds: ...

    @property
    @abstractmethod
    def key(self) -> str:
        """A hash of everything that defines it."""

    def row_bounds(self, domain: Domain, alike: bool) -> Bounds:
        """For one row: drawn by its weight, or, if rows are met `alike`, scaled by its weight.

        With no rows, a row is the whole objective.
        """
        return self.bounds(domain)

    def shared_curvature(self, ridge: float, reading: Reading) -> float:
        """Strong convexity that neither it nor a ridge penalty has alone, but their sum has."""
        return 0.0

    def intercept_interval(self, domain: Domain) -> tuple[float, float]:
        """Where a free intercept's optimum lies, if the weights lie in `domain`."""
        return -math.inf, math.inf

    def sample_gradient(self, w: Vector, rng: np.random.Generator) -> Vector:
        return self.gradient(w)

    def row(self, index: int) -> Objective:
        """One of `size` functions whose plain mean is the objective."""
        return self

    def reach(self, start: Vector, penalty: Penalty, domain: Domain) -> float | None:
        """A proved bound on the distance from the start to an optimum, if it knows one."""
        return None

    def gap_bound(self, start: Vector, penalty: Penalty, domain: Domain) -> float:
        """A bound on how far objective + penalty at the start lies above its least value."""
        slope = self.gradient(start) + penalty.gradient(start)
        return max(0.0, float(slope @ start) + domain.support(-slope))

    def check_unchanged(self, thorough: bool) -> None:  # noqa: B027
        """Raise InputError if anything that it shares with the user has changed."""

    def played(self, rounds: int) -> Objective:
        """The mean of what an online learner pays in its first rounds."""
        return self
