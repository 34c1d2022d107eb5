"""One step of the descent loop at a time, for data that arrives piece by piece."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numba

from boundbench.compiled.jit import kernel
from boundbench.problems.inputs import LARGEST_VALUE
from boundbench.problems.rows import squared_norm
from boundbench.solvers.loop import descend


def stepper(oracle: Any, iterate: Any, schedule: Any, tallies: Any) -> Callable[[], float]:
    """Steps by the oracle's only row, and returns that row times w from before the step.

    For a row that is not finite it returns NaN, and changes nothing.
    """
    parts = oracle, iterate, schedule, tallies
    # Working out the arguments' types takes longer than a step, so it is done once.
    return partial(_step.compile(tuple(map(numba.typeof, parts))), *parts)


@kernel(_nrt=False, nogil=False)
def _step(oracle: Any, iterate: Any, schedule: Any, tallies: Any) -> float:
    if not squared_norm(oracle.rows, 0) <= LARGEST_VALUE**2:
        return math.nan
    prediction = iterate.predict(oracle.rows, 0)
    descend(oracle, iterate, schedule, tallies, 1)
    return prediction
