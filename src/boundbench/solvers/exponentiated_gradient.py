"""Multiplicative updates on the simplex, from its centre."""

import math

import numpy as np

from boundbench.problems.problem import Problem
from boundbench.solvers.outcome import Outcome


def exponentiated_gradient(problem: Problem, steps: int, rng: np.random.Generator) -> Outcome:
    # The theorem asks for a bound on the largest coordinate of a gradient, and G is one.
    step = math.sqrt(2 * math.log(problem.dimension) / steps) / (problem.constants.G or math.inf)
    logits, total = np.zeros((2, problem.dimension))
    for _ in range(steps):
        point = np.exp(logits - logits.max())
        point *= problem.domain.radius / point.sum()
        total += point
        logits -= step * problem.gradient(point)
    return Outcome(total / steps, steps)
