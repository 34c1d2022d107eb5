"""`radius: auto`, and whether a radius matters."""

from decimal import ROUND_CEILING, Context

import numpy as np

from boundbench.errors import InputError
from boundbench.problems.domains import Ball, Everywhere
from boundbench.problems.inputs import Vector, is_sparse
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.penalties import SquaredL2
from boundbench.problems.problem import Problem
from boundbench.reference import reductions
from boundbench.reference.best import SETTLED, Best, Iterate
from boundbench.reference.bracket import bracket, data_of
from boundbench.reference.hessians import MOST_COLUMNS, Gram, Hessian, Implicit, Orthogonal
from boundbench.reference.newton import newton
from boundbench.reference.reference import Reference
from boundbench.reference.scales import column_squares, features_of, origin, target_size, value_at
from boundbench.reference.search import FEW_COLUMNS, search, worth_repeating
from boundbench.reference.unbounded import far_radius

_VAST = Ball(1e70)
_FLAT = 1e-11  # of the value at 0


def auto_radius(problem: Problem) -> tuple[float, Reference | None]:
    """The automatic radius, and the optimum at that radius unless a search there may do better.

    The radius is twice the norm of an unconstrained optimum, in the domain's norm, rounded up to
    two digits; 1 if that optimum is 0.
    """
    kind = type(problem.domain.inner)
    if not isinstance(problem.objective, MeanLoss):
        from boundbench.reference.functions import function_optimum

        point = function_optimum(problem)
        return _radius(problem, point, problem.value(point), problem.value(0 * point)), None
    best = None
    with np.errstate(all="ignore"):
        if problem.penalty.lam:
            best = search(problem.replace(domain=Everywhere()))
            point, value = best.point, best.upper
        else:
            point = (found := _unpenalised_optimum(problem)).point
            value = problem.value(point)
        count = problem.penalty.covered(point.size)
        without = value_at(problem, np.append(np.zeros(count), point[count:]))
        problem = problem.replace(domain=kind(_radius(problem, point, value, without)))
        if best is None:
            best = Best(problem)
            best.offer("", found)
        done = not worth_repeating(best) and problem.domain.inner.contains(best.point[:count], 0)
    return problem.domain.radius, best.reference(problem) if done else None


def search_far_ball(problem: Problem, best: Best | None) -> tuple[Vector, Vector, str]:
    """With no domain, and no bracket that holds everywhere yet: a point, a dual point, a method."""
    with np.errstate(all="ignore"):
        point = best.point if best else _unpenalised_optimum(problem).point
    found = search(problem.replace(domain=Ball(far_radius(problem, point))), point)
    return found.point, found.dual, found.method


def _radius(problem: Problem, point: Vector, value: float, value_without_weights: float) -> float:
    if value_without_weights <= value * (1 + 1e-13):
        return 1.0
    weights = point[: problem.penalty.covered(point.size)]
    twice = 2 * float(np.linalg.norm(weights, problem.domain.order))
    return float(Context(2, ROUND_CEILING).create_decimal(f"{twice:.6g}"))


def constraint_binds(problem: Problem, reference: Reference) -> bool:
    """Whether the radius matters. Among many optima, one may lie on the boundary by chance."""
    domain, point = problem.domain.inner, reference.point
    if np.linalg.norm(
        point[: problem.penalty.covered(point.size)], domain.order
    ) < domain.radius * (1 - 1e-5):
        return False
    wider = problem.replace(domain=type(domain)(2 * domain.radius))
    lower, upper = bracket(wider, reference.point, reference.dual)
    return domain.flat or lower < reference.lower - SETTLED * abs(upper)


def _unpenalised_optimum(problem: Problem) -> Iterate:
    data = data_of(problem)
    kept, dual = data.weights > 0, np.zeros(data.size)
    problem = reductions.on_rows(problem.replace(domain=_VAST), kept)
    point = origin(problem)
    if not problem.gradient(point).any() or data.one_class:
        return Iterate(point, data.loss.slope(data.predict(point), data.y), inner="the origin")
    rows, columns = features_of(data_of(problem)).shape
    try:
        lift = None
        if rows < columns and rows <= MOST_COLUMNS and data_of(problem).given_norms.any():
            problem, lift = reductions.row_space(problem)
        found = (_kinked_optimum if data.loss.shape == "kinked" else _smooth_optimum)(problem)
    except ArithmeticError, np.linalg.LinAlgError:
        raise InputError(
            "the search for an optimum failed on numbers of this size; scale the data, or give a "
            "radius on a bounded domain"
        ) from None
    dual[kept] = found.dual
    return found._replace(point=lift(found.point) if lift else found.point, dual=dual)


def _kinked_optimum(problem: Problem) -> Iterate:
    """The optima may reach to infinity. A faint ridge on rescaled features picks a small one."""
    data = data_of(problem)
    X = features_of(data)
    centred = data.free_intercept and not is_sparse(X)
    sizes = np.sqrt(column_squares(X - X.mean(axis=0) if centred else X, data.weights))
    scales = target_size(problem) / np.where(sizes > 0, sizes, np.inf)
    rescaled = reductions.with_rows(problem, (X * scales).tocsr() if is_sparse(X) else X * scales)
    scales = np.append(scales, np.ones(int(data.free_intercept)))
    start_value = value_at(problem, origin(problem))

    def optimum(ridge: float) -> Iterate:
        best = search(rescaled.replace(penalty=SquaredL2(ridge * start_value), domain=Everywhere()))
        return Iterate(scales * best.point, best.dual, inner=best.method)

    faintest = optimum(_FLAT)
    enough = problem.value(faintest.point) + SETTLED * start_value
    # Any ridge that is faint enough picks the same optimum; a firmer one locates it better.
    firmer = (found for found in map(optimum, (1e-5, 1e-8)) if problem.value(found.point) <= enough)
    return faintest._replace(point=next(firmer, faintest).point)


def _smooth_optimum(problem: Problem) -> Iterate:
    """Newton's steps vanish at an optimum. With none, they go on while the value flattens."""
    data = data_of(problem)
    kind: type[Hessian] = Gram if data.dimension <= MOST_COLUMNS else Implicit
    if data.loss.shape == "quadratic" and data.dimension <= FEW_COLUMNS:
        kind = Orthogonal
    point = origin(problem)
    value = start_value = value_at(problem, point)
    for iterate in newton(problem, kind, point):
        moves, point = data.predict(iterate.point - point), iterate.point
        before, value = value, problem.value(point)
        if before - value <= _FLAT * start_value:
            break
    paying = (data.weights > 0) & (data.loss.slope(data.predict(point), data.y) != 0)
    if data.loss.classifies and np.abs(moves[paying]).max(initial=0) > 0.1:
        raise InputError(
            "the problem has no finite optimum: a plane separates the classes (or some rows "
            f"from the rest), so the {data.loss.name} loss falls for ever as w grows. Give a "
            "number for `radius` on a bounded domain, or add a penalty such as "
            "`penalty: l2, lam: 0.01`"
        )
    return iterate._replace(inner="Newton")
