"""With no domain: what makes a bracket hold everywhere, or else the ball that it covers."""

import math

import numpy as np

from boundbench.problems.gram import gram_matrix
from boundbench.problems.inputs import Vector
from boundbench.problems.mean_loss import GRAM_LIMIT, MeanLoss
from boundbench.problems.problem import Problem
from boundbench.problems.rounding import ROUNDOFF

FAR = 100.0  # the covered ball is at least this many times as large as the optimum found


def far_radius(problem: Problem, point: Vector) -> float:
    """A power of ten far above the norm of the weights, and above a natural unit for them."""
    data, unit = problem.objective, 1.0
    if isinstance(data, MeanLoss):
        unit = float((np.ptp(data.y) or np.abs(data.y).max() or 1) / (data.given_norms.max() or 1))
    norm = float(np.linalg.norm(point[: problem.penalty.covered(point.size)]))
    return 10.0 ** math.ceil(math.log10(FAR * max(norm, unit)))


def cost_of_repair(data: MeanLoss, slopes: Vector, excess: Vector) -> float:
    """How much the mean conjugate may rise if the slopes are changed to make mean(s·x) exactly 0.

    `excess` bounds each entry of u = mean(s·x). Let row i have room hᵢ before its slope leaves the
    conjugate's domain, and H = mean(h·x·xᵀ). Moving sᵢ by −hᵢtᵢ with tᵢ = xᵢ·H⁻¹u cancels u, and
    a least eigenvalue of H bounds both max |t| and mean(h·t²). It is infinite where that fails.
    """
    if not excess.any():
        return 0.0
    if data.dimension > GRAM_LIMIT:
        return math.inf
    low, high = data.loss.slope_range(data.y)
    usual = float(data.weights @ np.abs(slopes))
    room = np.minimum(np.minimum(slopes - low, high - slopes), usual) / 2 * (data.weights > 0)
    gram = gram_matrix(data.X, data.weights * room, np.ones(data.dimension))
    sizes = np.sqrt(np.diag(gram))
    if excess[sizes == 0].any() or not np.isfinite(gram).all():
        return math.inf
    used = np.flatnonzero(sizes)
    scaled = gram[np.ix_(used, used)] / np.outer(sizes[used], sizes[used])
    rounding = 4 * used.size * (data.size + used.size) * ROUNDOFF
    if not (least := np.linalg.eigvalsh(scaled)[0] - rounding) > 0:
        return math.inf
    length = float(np.linalg.norm(excess[used] / sizes[used]))
    scales = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 0)
    moving = room > 0
    if (abs(data.X) @ scales)[moving].max() * length / least > 0.5:
        return math.inf
    # A conjugate is convex, so a move of t·h raises it by at most |t| times its rise over h.
    s, h, y = slopes[moving], room[moving], data.y[moving]
    below, here, above = (data.loss.conjugate(s + side * h, y) for side in (-1, 0, 1))
    rise = np.maximum(below, above) - here + 16 * ROUNDOFF * (np.abs(here) + np.abs(s * y))
    return 2 * length * math.sqrt(data.weights[moving] @ (rise**2 / h) / least)
