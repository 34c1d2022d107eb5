"""A weak learner that gives the promised edge and no more, and errs where it hurts most."""

import numpy as np

from boundbench.errors import InputError
from boundbench.learning.interface import Flags, Hypothesis
from boundbench.problems.inputs import Matrix, Vector


class Adversary:
    """Errs on as many rows as ½ − γ of the weight allows.

    First come the rows that the vote has not yet lost, those nearest to being lost ahead.
    """

    def __init__(self, rows: int, gamma: float) -> None:
        self._allowance = 0.5 - gamma
        self._mistakes = np.zeros(rows, np.int64)
        self._rounds = 0

    def fit(self, weights: Vector, scaled: tuple[float, float] | None) -> tuple[Hypothesis, Flags]:
        order = np.lexsort((-self._mistakes, 2 * self._mistakes > self._rounds))
        wrong = np.zeros(len(weights), np.bool_)
        wrong[order[np.cumsum(weights[order]) <= self._allowance]] = True
        self._mistakes += wrong
        self._rounds += 1
        return _no_rule, wrong


def _no_rule(X: Matrix) -> Vector:
    raise InputError("the adversary answers only its training rows, so it cannot predict")
