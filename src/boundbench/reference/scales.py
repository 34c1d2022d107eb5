"""The sizes of features and targets, by which the methods rescale a problem."""

from typing import Any

import numpy as np

from boundbench.compiled.jit import kernel
from boundbench.problems.inputs import Vector
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.problem import Problem
from boundbench.reference.bracket import data_of


def target_size(problem: Problem) -> float:
    """How large predictions must be; on a simplex they may have no choice."""
    data = data_of(problem)
    return float(data.weights @ (np.abs(data.y) + np.abs(data.X @ problem.start))) or 1.0


def column_squares(data: MeanLoss) -> Vector:
    """The weighted mean square of each feature."""
    return _column_squares(data.rows, data.dimension, data.weights)


@kernel
def _column_squares(rows: Any, width: int, weights: Vector) -> Vector:
    squares = np.zeros(width)
    for row in range(weights.size):
        start, length = rows.span(row)
        for offset in range(length):
            squares[rows.column(start, offset)] += weights[row] * rows.values[start + offset] ** 2
    return squares
