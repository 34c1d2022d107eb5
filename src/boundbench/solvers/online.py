"""`bb.OnlineLearner`: online gradient descent on a stream that arrives one piece at a time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from boundbench.claims.judge import judge_linearised
from boundbench.claims.verdict import Verdict, broken, exceeds
from boundbench.compiled.jit import bind
from boundbench.errors import InputError, choose, count, positive
from boundbench.problems.domains import BOUNDED
from boundbench.problems.inputs import LARGEST_VALUE, Matrix, Vector, refuse_masked
from boundbench.problems.losses import LOSSES
from boundbench.problems.problem import Problem
from boundbench.solvers.descent.driver import make_schedule, read_ledger
from boundbench.solvers.descent.gradients import Given, OneRow, gradient_row
from boundbench.solvers.descent.iterates import plain_iterate
from boundbench.solvers.descent.loop import PAID, STEPS, TALLIES
from boundbench.solvers.descent.stepwise import one_step
from boundbench.solvers.methods.adagrad import adagrad
from boundbench.solvers.methods.gd import ogd
from boundbench.solvers.methods.ogd_anytime import ogd_anytime

Example = Sequence[float] | Vector
State = tuple[dict[str, Any], tuple[Vector, ...], Vector]


class OnlineLearner:
    """Plays `point`, pays, then takes a projected step.

    With a bound `G` on the gradients and the number of `steps`, this is `ogd`; with `G` alone,
    `ogd_anytime`; with neither, `adagrad`. It can be pickled, and then continues its run.

    Args:
        features: The length of an example.
        radius: The domain's size.
        loss, penalty, lam, l1_ratio, domain: As for `bb.Problem`. The domain must be bounded.
        G: A bound on the norms of the gradients to come.
        steps: The number of rounds to come.
    """

    def __init__(
        self,
        features: int,
        radius: float = 1.0,
        *,
        loss: str = "hinge",
        penalty: str = "none",
        lam: float | None = None,
        l1_ratio: float | None = None,
        domain: str = "ball",
        G: float | None = None,
        steps: int | None = None,
    ) -> None:
        if steps is not None and G is None:
            raise InputError("the step for a known number of steps needs G; give both or neither")
        rows = np.zeros((2, count("features", features)))  # placeholders: the data is yet to come
        words: dict[str, Any] = {"loss": loss, "penalty": penalty, "lam": lam, "domain": domain}
        words["l1_ratio"] = l1_ratio
        choose("domain of an online learner", domain, BOUNDED)
        self._settings = {"features": features, "radius": radius, "G": G, "steps": steps, **words}
        problem = Problem(rows, [-1, 1], radius=positive("radius", radius), **words)
        self._method = adagrad if G is None else ogd_anytime if steps is None else ogd
        self.solver = self._method.name
        self._G = None if G is None else positive("G", G)
        self._steps = None if steps is None else count("steps", steps)
        self._domain, self._loss = problem.domain, LOSSES[loss]
        self._constants = problem.row_constants._replace(G=self._G or math.nan)
        self._iterate, self._tallies = plain_iterate(problem), np.zeros(TALLIES)
        self._schedule = make_schedule(self._method, self._constants, self._steps or 0, 1)
        self._row = gradient_row(problem.dimension)
        self._x, self._y = self._row.values, np.zeros(1)
        self._classifies, self._features = self._loss.classifies, problem.dimension

    def learn(self, x: Example, y: float) -> float:
        """Pay for one example and update. Returns x·w from before the update."""
        if not (y == 1 or y == -1 if self._classifies else abs(y) <= LARGEST_VALUE):
            wanted = "−1 or +1" if self._classifies else "a finite number"
            raise InputError(f"y must be {wanted} for {self._loss.name} loss, not {y!r}")
        self._y[0] = y
        return self._advance(self._by_example, x)

    def step(self, gradient: Example) -> None:
        """Update by the gradient, at `point`, of a loss of your own."""
        self._advance(self._by_gradient, gradient)

    def predict(self, x: Matrix) -> Vector:
        """x·w, for one example or for rows of them."""
        return x @ self._iterate.w

    @property
    def point(self) -> Vector:
        return self._iterate.w.copy()

    @property
    def rounds(self) -> int:
        return int(self._tallies[STEPS])

    @property
    def paid(self) -> float:
        """The total loss of the examples so far, penalty included."""
        return float(self._tallies[PAID])

    def verdict(self) -> Verdict:
        """The linearised regret per round, which bounds the true regret, against its theorem."""
        ledger = read_ledger(self._iterate, self._tallies, weighted=False)
        subject = f"{self.solver}, T={self.rounds}"
        G = self._G or ledger.largest_gradient  # AdaGrad's steps do not depend on G
        if exceeds(ledger.largest_gradient, G):
            why = f"a gradient had norm {ledger.largest_gradient:.6g} > G = {G:.6g}"
            return broken("linearised regret", subject, why, fault=False)
        rounds = max(self.rounds, 1)
        scale = math.sqrt(rounds / (self._steps or rounds))  # off its horizon, ogd's step is scaled
        c, regret = self._constants._replace(G=G), ledger.linearised_regret(self._domain)
        assert regret is not None
        bound = self._method.guarantee.bound(c, rounds, step_scale=scale)
        verdict = judge_linearised(subject, regret, bound, rounds, c)
        return replace(verdict, vacuous=bound >= c.D * G)

    def __getstate__(self) -> State:
        """Compiled code has no address that another process could use."""
        return self._settings, self._iterate[:3], self._tallies

    def __setstate__(self, state: State) -> None:
        settings, vectors, tallies = state
        OnlineLearner.__init__(self, **settings)
        for own, stored in zip(
            (*self._iterate[:3], self._tallies), (*vectors, tallies), strict=True
        ):
            own[:] = stored

    def _advance(self, step: Callable[[], float], vector: Example) -> float:
        if type(vector) is not np.ndarray:
            refuse_masked("the example", vector)
        try:
            self._x[...] = vector if len(vector) == self._features else math.nan  # faster than [:]
        except TypeError, ValueError:
            self._x[...] = math.nan
        prediction = step()
        if prediction != prediction:
            raise InputError(f"expected {self._features} finite numbers, not {vector!r:.200}")
        return prediction

    @cached_property
    def _by_example(self) -> Callable[[], float]:
        source = OneRow(self._row, self._y, self._loss.compiled, np.zeros(1, int), True)
        return bind(one_step, source, self._iterate, self._schedule, self._tallies)

    @cached_property
    def _by_gradient(self) -> Callable[[], float]:
        return bind(one_step, Given(self._row), self._iterate, self._schedule, self._tallies)
