"""What boosting asks of a weak learner."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from boundbench.errors import InputError
from boundbench.problems.inputs import Matrix, Vector

type Flags = NDArray[np.bool_]
type Hypothesis = Callable[[Matrix], NDArray[Any]]  # rows to −1 and +1


class WeakLearner(Protocol):
    """Built on one sample, then asked for a hypothesis in every round."""

    def fit(self, weights: Vector, scaled: tuple[float, float] | None) -> tuple[Hypothesis, Flags]:
        """Return a hypothesis, and which rows it gets wrong. The weights sum to 1.

        If `scaled` is given, the weights are those of the last call times one of its two factors:
        the first for the rows that were right, the second for those that were wrong.
        """


class LearnerFault(InputError):
    """A user's weak learner raised an error, or returned something unusable."""
