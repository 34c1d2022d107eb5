"""The problem as a plugin sees it: one oracle, whose calls are counted."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from boundbench.errors import InputError
from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Oracle, Problem
from boundbench.solvers.outcome import Outcome


class Metered:
    def __init__(self, problem: Problem, oracle: Oracle) -> None:
        self.start = problem.start
        self.constants = problem.constants_for(oracle)
        self.value = problem.value
        self.project = problem.project
        self.calls = 0
        self._problem, self._oracle = problem, oracle

    def gradient(self, w: Vector) -> Vector:
        self._count("full", "gradient")
        return self._problem.gradient(w)

    def sample_gradient(self, w: Vector, rng: np.random.Generator) -> Vector:
        self._count("sample", "sample_gradient")
        return self._problem.sample_gradient(w, rng)

    def _count(self, oracle: Oracle, method: str) -> None:
        if oracle != self._oracle:
            raise InputError(f'problem.{method} needs @bb.solver(oracle="{oracle}")')
        self.calls += 1


def metered(function: Callable[..., Any], oracle: Oracle) -> Callable[..., Outcome]:
    @wraps(function)
    def run(problem: Problem, steps: int, rng: np.random.Generator, **params: Any) -> Outcome:
        view = Metered(problem, oracle)
        returned = function(view, steps, rng, **params)
        if np.shape(returned) != (problem.dimension,):
            raise InputError(
                f"{function.__name__} must return a point of {problem.dimension} coordinates, "
                f"not {type(returned).__name__} of shape {np.shape(returned)}"
            )
        return Outcome(np.array(returned, dtype=np.float64), view.calls)

    return run
