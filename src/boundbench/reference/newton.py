"""Newton's method. Each step minimises a quadratic model plus the true penalty over the domain."""

import math
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from boundbench.problems.domains import Ball
from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Problem
from boundbench.reference import conic
from boundbench.reference.best import SETTLED, Iterate
from boundbench.reference.bracket import data_of
from boundbench.reference.hessians import Hessian, Orthogonal
from boundbench.reference.ridge import Ridge
from boundbench.reference.scales import features_of, origin, predict, project

STEPS = 100
_NOISE = 1e-14  # values closer than this share cannot be told apart
_LENGTHS = (*0.5 ** np.arange(40), 0.0)
_POLISH = 3  # steps taken after the value has stopped falling; they still sharpen the dual
_FORCING = 0.1  # an iterative step cuts its residual by this factor
_FINE_FORCING = 1e-3  # the same where the model is exact, or the ridge is sought from its norm
_NEEDLESS = 1e-4  # of the residual that is small enough: no step is taken for less
_FAR = 0.02  # after a fall by this share, the optimum may lie well beyond the model's
_SAMPLE = 8  # one row in this many gives a rough start
_ROWS_PER_COLUMN = 30  # that such a sample needs


class SmoothLoss(Protocol):
    def value(self, z: Vector, y: Vector) -> Vector: ...
    def slope(self, z: Vector, y: Vector) -> Vector: ...
    def curvature(self, z: Vector, y: Vector) -> Vector: ...


class QuadraticModel:
    """The loss to second order, with a Hessian of the given kind."""

    def __init__(self, problem: Problem, kind: type[Hessian]) -> None:
        self.problem, self.data = problem, data_of(problem)
        self.X, self.l1 = features_of(self.data), problem.penalty.l1_weight
        self.hessian = kind(self.X, centred=problem.free_intercept and not self.data.one_class)
        on_ball = isinstance(problem.domain.inner, Ball) and not (self.l1 and kind is Orthogonal)
        self.ridge = Ridge(problem) if on_ball else None  # otherwise CVXPY finds the steps
        self.curvature: Vector = np.zeros(0)

    def set_curvature(self, curvature: Vector) -> None:
        if not np.array_equal(curvature, self.curvature):
            self.curvature = curvature if curvature.any() else curvature + 1e-100
            self.weights = self.data.weights * self.curvature
            self.hessian.reweigh(self.weights)

    def step(
        self, point: Vector, slopes: Vector, tolerance: float, enough: float = 0.0
    ) -> tuple[Vector, Vector]:
        """From a point with these slopes to the model's optimum, and how the predictions change.

        `tolerance` is for the ridge; an iterative step may stop at a residual of `enough`.
        """
        w, pulls, shift = point[: self.X.shape[1]], self.data.weights * slopes, 0.0
        if self.hessian.centred:  # the intercept moves first, and then follows the weights
            shift = -pulls.sum() / self.weights.sum()
            pulls += shift * self.weights
        gradient = pulls @ self.X
        if self.ridge is None:
            step = conic.quadratic_step(self.problem, point, gradient, self.hessian.root(1e-300))
        else:
            step = self._step_in_ball(self.ridge, w, gradient, tolerance, enough)
        change = self.hessian.predictions(step) if step.any() else np.zeros_like(slopes)
        if self.hessian.centred:
            shift -= float(self.weights @ change / self.weights.sum())
        return (np.append(step, shift), change + shift) if w.size < point.size else (step, change)

    def _step_in_ball(
        self, ridge: Ridge, w: Vector, gradient: Vector, tolerance: float, enough: float
    ) -> Vector:
        step, l1 = np.zeros_like(w), self.l1

        def norm_at(t: float) -> float:
            residuals = slope = gradient + t * w
            if l1:
                residuals = np.where(w, slope + l1 * np.sign(w), np.maximum(abs(slope) - l1, 0))
            residual = float(np.linalg.norm(residuals))
            if 0 < residual < _NEEDLESS * enough:
                step[:], self.hessian.residual, self.hessian.complete = 0.0, residual, True
                return float(np.linalg.norm(w))
            rough = t == ridge.least and self.data.loss.shape != "quadratic"
            forcing = _FORCING if rough else _FINE_FORCING
            aim = max(forcing * residual, min(enough, residual / 2))
            step[:] = self.hessian.step(w, slope, l1, t, aim)
            return float(np.linalg.norm(w + step))

        ridge.search(norm_at, max(tolerance, 1e-15))
        return step


def newton(
    problem: Problem, kind: type[Hessian], start: Vector, loss: SmoothLoss | None = None
) -> Iterator[Iterate]:
    """For a smooth loss: the problem's own, or `loss` in its place."""
    data, model, penalty = data_of(problem), QuadraticModel(problem, kind), problem.penalty
    y, loss, domain, count = data.y, loss or data.loss, problem.domain.inner, model.X.shape[1]

    def moved(w: Vector, z: Vector) -> tuple[float, Vector, Vector]:
        return float(data.weights @ loss.value(z, y) + penalty.value(w)), w, z

    w = origin(problem)
    value, w, z = moved(w, predict(data, w))
    if not np.array_equal(start, w) and (given := moved(start, predict(data, start)))[0] < value:
        value, w, z = given
    # A longer step would carry an l1 penalty's weights across 0; with no penalty it may never end.
    lengthens = data.loss.shape == "smooth" and penalty.radial and penalty.lam > 0
    slopes, curvature, fall, gap, idle = loss.slope(z, y), loss.curvature(z, y), 1.0, 1.0, 0
    for _ in range(STEPS):
        unit = max(value, 1e-300)
        # A residual r widens the bracket by about the less of reach·r and r²/(2·l2).
        reach = min(domain.radius, unit / (penalty.l1_weight or penalty.lam or 1e-300))
        aim = SETTLED / 4 * unit
        model.set_curvature(curvature)
        enough = max(aim / max(reach, 1e-300), math.sqrt(2 * penalty.l2_weight * aim))
        step, change = model.step(w, slopes, 1e-3 * fall, enough)
        # The model's slopes are balanced even where w cannot be stored exactly enough to be.
        dual = slopes + model.curvature * change
        if not domain.contains((w + step)[:count], _NOISE):
            step = project(problem, w + step) - w
            change = data.predict(step)
        for length in _LENGTHS:
            if (found := moved(w + length * step, z + length * change))[0] <= value * (1 + _NOISE):
                break
        far = found[0] < (1 - _FAR) * value and lengthens
        while far and length >= 1 and domain.contains((w + 2 * length * step)[:count], 0):
            length *= 2
            further = moved(w + length * step, z + length * change)
            far, found = (
                (True, further) if further[0] < found[0] * (1 - _FAR / 10) else (False, found)
            )
        fall, (value, w, z) = min(abs(value - found[0]) / max(found[0], 1e-300), 1.0), found
        slopes, curvature, unit = loss.slope(z, y), loss.curvature(z, y), max(value, 1e-300)
        misfit = fall
        if model.hessian.complete:  # what the model's slopes lose by differing from the true ones
            lost = float(data.weights @ ((slopes - dual) ** 2 / (curvature + 1e-300)))
            misfit = min(fall, lost / unit)
        residual, before = model.hessian.residual, gap
        gap = misfit + residual * min(reach, residual / (2 * penalty.l2_weight + 1e-300)) / unit
        yield Iterate(w, dual, gap)
        if (idle := idle + (fall <= 100 * _NOISE and not 0 < gap < before / 2)) > _POLISH:
            return


def newton_from_sample(problem: Problem, kind: type[Hessian], start: Vector) -> Iterator[Iterate]:
    """Where rows abound, the first steps are taken on a sample of them."""
    data = data_of(problem)
    plenty = data.size >= _SAMPLE * max(_ROWS_PER_COLUMN * data.dimension, 1000)
    if plenty and data.loss.shape == "smooth" and not start[: data.given.shape[1]].any():
        rows = np.arange(0, data.size, _SAMPLE)
        sample = problem.replace(data.subset(rows, data.weights[rows] / data.weights[rows].sum()))
        for iterate in newton_from_sample(sample, kind, start):
            start = iterate.point
            if iterate.gap < 1e-2:
                break
    yield from newton(problem, kind, start)
