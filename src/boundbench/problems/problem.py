"""A convex problem: minimise objective + penalty over a domain."""

import math
from decimal import ROUND_CEILING, Context
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from boundbench import errors
from boundbench.errors import InputError, choose
from boundbench.hashing import digest
from boundbench.problems.constants import Constants, Reading
from boundbench.problems.domains import DOMAINS, Ball, Domain, Everywhere
from boundbench.problems.inputs import (
    ClassWeight,
    Intercept,
    Matrix,
    Order,
    Vector,
    as_vector,
    refuse_masked,
)
from boundbench.problems.intercept import SparingIntercept, WithIntercept
from boundbench.problems.losses import Loss
from boundbench.problems.objective import Objective
from boundbench.problems.penalties import Penalty, make_penalty

if TYPE_CHECKING:
    from boundbench.reference.reference import Reference

RADIUS_RANGE = (1e-60, 1e60)  # squared norms of steps must stay finite
_LEEWAY, _DIGITS = 1.0001, 4  # how R is rounded up; a value right to 1e-8 fixes a point to 1e-4


class Problem:
    """Minimise mean loss(x·w, y) + lam · penalty(w) over the domain. It cannot be changed.

    Args:
        X: The rows: an array, a frame or a SciPy sparse matrix. Float64 values in row order are
            used in place; a problem refuses to be certified or judged once they have changed.
        y: One label or target for each row.
        loss: "hinge", "squared_hinge", "logistic", "squared" or "absolute".
        objective: In place of X, y and loss: a `Quadratic`, `LogSumExp`, `Norm` or `Function`.
        penalty: "none", "l2", "squared_l2", "l1" or "elastic_net".
        lam: The penalty's weight.
        l1_ratio: The elastic net's share of ‖w‖₁, 0.5 by default; the rest is ½‖w‖₂².
        domain: "ball", "box", "l1_ball", "simplex", or "none" for no constraint.
        radius: The domain's size, or "auto" for twice that of the unconstrained optimum.
        intercept: True adds a last coordinate that is neither penalised nor limited by the radius;
            "penalised" adds one that is treated like the others.
        weights: One for each row, 0 or more.
        class_weight: "balanced", or a mapping from labels to weights. It multiplies `weights`.
        positive: The label that becomes +1; by default the later of two.
        order: How online solvers meet the rows: "given", "shuffled", "sorted" or "drifting".
        seed: Of that order.
        start: Runs start at the point of the domain nearest this one; by default, nearest 0.
    """

    objective: Objective
    penalty: Penalty
    domain: Domain
    _start: Vector
    _constants: dict[tuple[Reading, bool], Constants]

    def __init__(
        self,
        X: Matrix = None,
        y: ArrayLike | None = None,
        *,
        loss: str | Loss | None = None,
        objective: Objective | None = None,
        penalty: str | Penalty = "none",
        lam: float | None = None,
        l1_ratio: float | None = None,
        domain: str | Domain = "ball",
        radius: float | str = "auto",
        intercept: Intercept = False,
        weights: ArrayLike | None = None,
        class_weight: ClassWeight | None = None,
        positive: object = None,
        order: Order = "given",
        seed: int = 0,
        start: ArrayLike | None = None,
    ) -> None:
        if objective is None:
            from boundbench.problems.from_arrays import mean_loss  # loads Numba

            objective = mean_loss(
                X, y, loss, intercept, weights, class_weight, positive, order, seed
            )
        elif any(value is not None for value in (X, y, loss, weights, class_weight)) or intercept:
            raise InputError("give either an objective, or X, y and a loss; not both")
        elif not isinstance(objective, Objective):
            raise InputError("objective must be a bb.Function, Quadratic, LogSumExp or Norm")
        penalty, d = make_penalty(penalty, lam, l1_ratio), objective.dimension
        if not isinstance(domain, Domain):
            kind = choose("domain", domain, DOMAINS)
            domain, reference = _make_domain(kind, radius, objective, penalty)
            if reference:
                vars(self)["reference"] = reference
        if objective.free_intercept:
            penalty = SparingIntercept(penalty.inner)
            if domain.bounded and domain is domain.inner:
                domain = WithIntercept(domain, objective.intercept_interval)
        first = np.zeros(d) if start is None else as_vector("start", start, d).copy()
        vars(self).update(objective=objective, penalty=penalty, domain=domain)
        vars(self).update(_start=first, _constants={})

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a problem's {name} cannot be changed; build another problem")

    @property
    def dimension(self) -> int:
        return self.objective.dimension

    @property
    def free_intercept(self) -> bool:
        """Whether the last coordinate is neither penalised nor limited by the radius."""
        return self.objective.free_intercept

    @property
    def labels(self) -> list[object] | None:
        """Of a classification, the positive one last."""
        return self.objective.labels

    @property
    def start(self) -> Vector:
        """The first iterate of every run."""
        return self._projected_start.copy()

    def value(self, w: ArrayLike) -> float:
        """The objective plus the penalty at the point w."""
        point = self._point(w)
        return float(self.objective.value(point) + self.penalty.value(point))

    def gradient(self, w: ArrayLike) -> Vector:
        """A subgradient of `value` at the point w."""
        point = self._point(w)
        return self.objective.gradient(point) + self.penalty.gradient(point)

    def sample_gradient(self, w: ArrayLike, rng: np.random.Generator) -> Vector:
        """The same for one row, drawn by weight with `rng`."""
        point = self._point(w)
        return self.objective.sample_gradient(point, rng) + self.penalty.gradient(point)

    def project(self, w: ArrayLike) -> Vector:
        """The point of the domain nearest w."""
        return self.domain.project(self._point(w))

    @property
    def constants(self) -> Constants:
        """D, G, R, L and mu, for methods that read whole gradients."""
        return self.constants_for(Reading.WHOLE)

    @property
    def row_constants(self) -> Constants:
        """The same for methods that draw one row at a time: they hold for every row."""
        return self.constants_for(Reading.DRAWN)

    def constants_for(self, reading: Reading, composite: bool = False) -> Constants:
        """For a `composite` method, G and L leave out the penalty's non-smooth part."""
        if (reading, composite) not in self._constants:
            self._constants[reading, composite] = self._prove(reading, composite)
        return self._constants[reading, composite]

    @cached_property
    def reference(self) -> Reference:
        """The certified optimum, found on first use."""
        from boundbench.reference.certify import certify

        return certify(self)

    @property
    def radial(self) -> bool:
        """Whether the penalty and the projection both only rescale the weights."""
        return isinstance(self.domain.inner, Ball) and self.penalty.radial

    @cached_property
    def key(self) -> str:
        """Equal for two problems only if they have the same data and the same optimum."""
        return digest(self.objective.key, repr(self.penalty), repr(self.domain))

    def replace(
        self,
        objective: Objective | None = None,
        penalty: Penalty | None = None,
        domain: Domain | None = None,
        start: Vector | None = None,
    ) -> Problem:
        """Another problem, with these parts in place of its own."""
        objective = objective or self.objective
        if start is None and objective.dimension == self.dimension:
            start = self._start
        return Problem(
            objective=objective,
            penalty=penalty or self.penalty,
            domain=domain or self.domain,
            start=start,
        )

    def played(self, rounds: int | None) -> Problem:
        """The problem whose optimum is the best fixed point on an online run's rounds."""
        objective = self.objective if rounds is None else self.objective.played(rounds)
        return self if objective is self.objective else self.replace(objective)

    def __repr__(self) -> str:
        return f"Problem({self.objective!r}, {self.penalty!r}, {self.domain!r})"

    @cached_property
    def _projected_start(self) -> Vector:
        return self.project(self._start)

    def _prove(self, reading: Reading, composite: bool) -> Constants:
        objective, domain, d = self.objective, self.domain, self.dimension
        if reading is Reading.WHOLE:
            own = objective.bounds(domain)
        else:
            own = objective.row_bounds(domain, alike=reading.alike)
        added = (self.penalty.split()[0] if composite else self.penalty).bounds(domain, d)
        G, L, mu, sigma = (float(a + b) for a, b in zip(own, added, strict=True))
        mu += objective.shared_curvature(self.penalty.l2_weight, reading)
        start, diameter = self._projected_start, float(domain.diameter(d))
        reach = objective.reach(start, self.penalty, domain)
        if reach is None:
            reach = domain.reach(self._start) if domain.bounded else self._to_optimum(reading)
        if domain.bounded:
            start_gap, room = (
                objective.gap_bound(start, self.penalty, domain),
                domain.inner_radius(d),
            )
        else:
            start_gap, room = max(0.0, self.value(start) - self.reference.lower), 0.0
        if not L:  # any L is true of a linear function, and a small one keeps 1/L finite
            slope = G or float(self.penalty.bounds(domain, d).G)
            L = 1e-12 * slope / (diameter if domain.bounded else 1)
        return Constants(
            D=diameter,
            G=G,
            R=float(reach),
            L=L,
            mu=mu,
            dimension=float(d - domain.flat),
            roundness=reach / room if room else math.inf,
            rows=float(objective.size),
            start_gap=start_gap,
            sigma=sigma,
        )

    def _to_optimum(self, reading: Reading) -> float:
        """With no domain. Strong convexity says how far the true optimum is from the one found."""
        if reading is Reading.IN_TURN and self.objective.size > 1:
            return math.inf  # each number of rounds has an optimum of its own
        found, objective, ridge = self.reference, self.objective, self.penalty.l2_weight
        mu = objective.bounds(self.domain).mu + objective.shared_curvature(ridge, Reading.WHOLE)
        mu += self.penalty.bounds(self.domain, self.dimension).mu
        doubt = math.sqrt(2 * (found.upper - found.lower) / mu) if mu else 0.0
        distance = float(np.linalg.norm(found.point - self._start)) * _LEEWAY + doubt
        return float(Context(_DIGITS, ROUND_CEILING).create_decimal(distance))

    def _point(self, w: ArrayLike) -> Vector:
        if type(w) is not np.ndarray:
            refuse_masked("the point", w)
        point = np.asarray(w, dtype=np.float64)
        if point.shape != (self.dimension,):
            raise InputError(f"a point has {self.dimension} coordinates, not shape {point.shape}")
        return point


def _make_domain(
    kind: type[Domain], radius: float | str, objective: Objective, penalty: Penalty
) -> tuple[Domain, Reference | None]:
    """Also the certified optimum, if finding the radius proved it."""
    if not kind.bounded:
        if radius != "auto":
            raise InputError("radius has no effect with `domain: none`; remove it")
        return Everywhere(), None
    reference = None
    if radius == "auto" and kind.flat:
        radius = 1.0
    elif radius == "auto":
        from boundbench.reference.radius import auto_radius  # it solves the problem

        unit = Problem(objective=objective, penalty=penalty, domain=kind(1.0))
        radius, reference = auto_radius(unit)
    radius = errors.positive("radius", radius)
    if not RADIUS_RANGE[0] <= radius <= RADIUS_RANGE[1]:
        raise InputError("radius must lie between {:g} and {:g}".format(*RADIUS_RANGE))
    return kind(radius), reference
