"""An interval that holds a free intercept's optimum, on all rows and on any rounds played.

An optimum (w, b) costs no more than the best constant model does. By Jensen's inequality the
prediction x̄·w + b at a mean row x̄ is then near the labels, and |x̄·w| ≤ radius·‖x̄‖. The rounds
of an online run are whole cycles and a prefix of the rows, so their means lie among the prefixes'.
"""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from boundbench.compiled.jit import kernel
from boundbench.problems.domains import Domain
from boundbench.problems.inputs import Vector
from boundbench.problems.intercept import Interval
from boundbench.problems.rows import add_row, dot, squared_norm

if TYPE_CHECKING:
    from boundbench.problems.mean_loss import MeanLoss

_MARGIN = 1e-6  # covers the rounding of the running sums
_NARROWEST = 1 / 64  # of its distance from 0, since tolerances measure rounding against D


def intercept_interval(data: MeanLoss, domain: Domain) -> Interval:
    """For weights in `domain`."""
    features = data.dimension - 1
    radius = domain.outer_radius(features)
    # The simplex lacks w = 0. Its centre stands in, and predicts up to this much.
    offset = radius / math.sqrt(features) * float(data.norms.max()) if domain.flat else 0.0
    if data.loss.classifies:
        low, high = (-label * _class_end(data, label, radius, offset) for label in (1.0, -1.0))
    else:
        low, high = _around_targets(data, radius, offset)
    middle = (low + high) / 2
    half = max((high - low) / 2 * (1 + _MARGIN), _NARROWEST * abs(middle)) or radius
    return middle - half, middle + half


def _class_end(data: MeanLoss, label: float, radius: float, offset: float) -> float:
    """How far the intercept can lie on the wrong side of one class."""
    weights = data.weights * (data.y == label)
    totals = np.cumsum(weights)
    seen = totals > 0
    if not seen.any():
        return 1 + offset
    # Whole cycles before a prefix leave the class at least half of its share.
    share = min((totals[seen] / np.cumsum(data.weights)[seen]).min(), totals[-1] / 2)
    longest = float(_mean_norms(data.given_rows, weights, data.dimension - 1).max())
    return data.loss.worst_margin(float(share)) + 2 * offset + radius * longest


def _around_targets(data: MeanLoss, radius: float, offset: float) -> Interval:
    weights, totals = data.weights, np.cumsum(data.weights)
    seen, centre = totals > 0, float(weights @ data.y / totals[-1])
    least, greatest = data.loss.slope_range(data.y)
    if data.loss.shape == "smooth" or np.any(least != -greatest):
        # All that is known of such a loss: some residual is at least 0, and some at most 0.
        y, reach = data.y[weights > 0], radius * data.given_norms[weights > 0]
        return float((y - reach).min()), float((y + reach).max())

    def running_mean(values: Vector) -> Vector:
        return np.cumsum(weights * values)[seen] / totals[seen]

    spread = radius * _mean_norms(data.given_rows, weights, data.dimension - 1)[seen]
    if data.loss.shape == "kinked":  # squared loss leaves no mean residual; this one may
        spread += running_mean(np.abs(data.y - centre)) + offset
    means = running_mean(data.y - centre)
    return centre + float((means - spread).min()), centre + float((means + spread).max())


@kernel
def _mean_norms(rows: Any, weights: Vector, features: int) -> Vector:
    """The norm of the weighted mean of each prefix of the rows, in one pass."""
    norms, summed = np.zeros(weights.size), np.zeros(features)
    total = squared = 0.0
    for row in range(weights.size):
        weight = weights[row]
        if weight > 0:
            squared += weight * (2 * dot(rows, row, summed) + weight * squared_norm(rows, row))
            add_row(rows, row, weight, summed)
            total += weight
        norms[row] = math.sqrt(abs(squared)) / total if total else 0.0
    return norms
