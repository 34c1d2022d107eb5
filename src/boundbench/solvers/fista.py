"""Projected gradient descent with Nesterov's momentum."""

import math

import numpy as np

from boundbench.problems.problem import Problem
from boundbench.solvers.outcome import Outcome


def fista(problem: Problem, steps: int, rng: np.random.Generator) -> Outcome:
    smoothness = problem.constants.L or math.inf  # L is 0 only if every gradient is
    point = ahead = problem.start
    momentum = 1.0
    for _ in range(steps):
        previous, point = point, problem.project(ahead - problem.gradient(ahead) / smoothness)
        earlier, momentum = momentum, (1 + math.sqrt(1 + 4 * momentum**2)) / 2
        ahead = point + (earlier - 1) / momentum * (point - previous)
    return Outcome(point, steps)
