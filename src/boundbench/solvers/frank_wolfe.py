"""The conditional gradient method: it moves towards corners, and never projects."""

import numpy as np

from boundbench.problems.problem import Problem
from boundbench.solvers.outcome import Outcome


def frank_wolfe(problem: Problem, steps: int, rng: np.random.Generator) -> Outcome:
    point = problem.start
    for t in range(1, steps + 1):
        point += 2 / (t + 1) * (problem.domain.extreme(-problem.gradient(point)) - point)
    return Outcome(point, steps)
