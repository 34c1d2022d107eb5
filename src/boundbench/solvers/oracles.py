"""The problem as a method sees it. An oracle serves one run, and counts its own use."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from boundbench.claims.premises import COMPOSITE, KNOWN_OPTIMUM, LINEAR_MODEL, Premise, over_rows
from boundbench.errors import InputError
from boundbench.problems.constants import Reading
from boundbench.problems.inputs import Indices, Vector, refuse_masked
from boundbench.problems.penalties import NoPenalty, Penalty
from boundbench.problems.problem import Problem

if TYPE_CHECKING:
    from boundbench.problems.mean_loss import MeanLoss
    from boundbench.solvers.jit.rows import RowKernels

ORACLES: dict[str, type[Oracle]] = {}
_NEEDS = {
    "prox": 'assumes=["composite"]',
    "optimum": 'assumes=["known_optimum"]',
    **dict.fromkeys(("row_slope", "add_row"), 'oracle="rows" and assumes=["linear_model"]'),
}
_NO_PENALTY: Penalty = NoPenalty()
_FLOAT = np.dtype(np.float64)


class UndeclaredError(InputError, AttributeError):
    """A method asked for something that it did not declare."""


class Oracle:
    name: ClassVar[str]
    words: ClassVar[str]  # what a step reads, for the report
    reading: ClassVar[Reading]
    one_row: ClassVar[bool] = True  # whether a step reads one row, rather than all
    random: ClassVar[bool] = False
    online: ClassVar[bool] = False  # whether a run is judged by the losses that it pays

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            ORACLES[cls.name] = cls

    def __init__(self, problem: Problem, steps: int, premises: Collection[Premise] = ()) -> None:
        composite = COMPOSITE in premises
        self.constants = problem.constants_for(self.reading, composite)
        self.domain, self.project = problem.domain, problem.project
        self.holds_everywhere = problem.objective.holds_everywhere
        self.calls = self.value_calls = self.rows_read = 0
        self.strayed = False  # whether it was asked about a point for which nothing is promised
        self.steepest = 0.0  # the largest squared norm of a gradient that it gave
        self._problem, self._steps = problem, steps
        self._shape, self._size = (problem.dimension,), problem.objective.size
        # Gradients include the first, and the prox applies the second.
        self._penalty, self._rough = problem.penalty, _NO_PENALTY
        if composite:
            self._penalty, self._rough = problem.penalty.split()
            self.prox = self._prox
        if KNOWN_OPTIMUM in premises:
            self.optimum = problem.reference.upper  # a method that aimed any lower might cycle

    @staticmethod
    def next_rows(data: MeanLoss, rng: np.random.Generator, done: int, count: int) -> Indices:
        """For the compiled loop: the row of each of `count` steps, after `done` steps."""
        return data.draw(rng, count)

    @property
    def start(self) -> Vector:
        """A new array each time, so that a method may change it in place."""
        return self._problem.start

    @property
    def compiles(self) -> bool:
        """Whether it has a compiled form. If not, a compiled method's source runs in Python."""
        return over_rows(self._problem) and self._rough.commutes_with(self.domain)

    def count(self, calls: int, rows: int | None = None) -> None:
        """Record gradient calls, and the rows that they read if that is not the usual number."""
        self.calls += calls
        self.rows_read += rows if rows is not None else calls * (1 if self.one_row else self._size)

    def _prox(self, v: ArrayLike, step: float) -> Vector:
        return self._rough.prox(self._point(v), step, self.domain)

    def _point(self, w: ArrayLike) -> Vector:
        """In the form that kernels take, since they do not check it."""
        if not (type(w) is np.ndarray and w.dtype is _FLOAT and w.flags.carray):
            refuse_masked("the point", w)
            w = np.array(w, dtype=np.float64)
        if w.shape != self._shape:
            raise InputError(f"a point has {self._shape[0]} coordinates, not shape {w.shape}")
        return w

    def _query(self, w: ArrayLike) -> Vector:
        point = self._point(w)
        if not (self.holds_everywhere or self.domain.contains(point)):
            self.strayed = True
        return point

    @cached_property
    def _kernels(self) -> RowKernels | None:
        """With rows of data, one-row calls are compiled."""
        if not over_rows(self._problem):
            return None
        from boundbench.solvers.jit.rows import RowKernels

        return RowKernels(self._problem.objective, self._penalty)

    def _row(self, w: Vector, index: int) -> tuple[float, Vector]:
        """The value and the gradient of one of the functions whose plain mean is the objective."""
        if kernels := self._kernels:
            gradient = np.zeros(self._shape)
            return kernels.row(w, index, gradient), gradient
        row, penalty = self._problem.objective.row(index), self._penalty
        value = row.value(w) + penalty.value(w) if self.online else 0.0
        return value, row.gradient(w) + penalty.gradient(w)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            kinds = [f'"{kind.name}"' for kind in ORACLES.values() if hasattr(kind, name)]
            if name in _NEEDS:
                raise UndeclaredError(f"problem.{name} needs {_NEEDS[name]}")
            if kinds:
                raise UndeclaredError(f"problem.{name} needs oracle={' or '.join(kinds)}")
            raise AttributeError(f"a solver's problem has no {name!r}")


class Offline(Oracle):
    """The whole objective is known in advance, so its value can be asked for."""

    def _noted(self, gradient: Vector) -> Vector:
        if (squared_norm := gradient.dot(gradient)) > self.steepest:
            self.steepest = squared_norm
        return gradient

    def value(self, w: ArrayLike) -> float:
        self.value_calls += 1
        self.rows_read += self._size
        return self._problem.value(self._query(w))


class Full(Offline):
    name = "full"
    words = "Each step sees a subgradient of the objective"
    reading = Reading.WHOLE
    one_row = False

    def gradient(self, w: ArrayLike) -> Vector:
        point = self._query(w)
        self.count(1, self._size)
        return self._noted(self._problem.objective.gradient(point) + self._penalty.gradient(point))


class Sample(Offline):
    name = "sample"
    words = "Each step sees an unbiased subgradient, from one row drawn with replacement"
    reading = Reading.DRAWN
    random = True

    def sample_gradient(self, w: ArrayLike, rng: np.random.Generator) -> Vector:
        point = self._query(w)
        self.calls += 1
        self.rows_read += 1
        if kernels := self._kernels:
            gradient: Vector = np.zeros(self._shape)
            kernels.sample(point, rng.random(), gradient)
        else:
            gradient = self._problem.objective.sample_gradient(point, rng)
            gradient = gradient + self._penalty.gradient(point)
        return self._noted(gradient)


class Rows(Full):
    name = "rows"
    words = "Each step sees the gradients of rows that the solver chooses"
    reading = Reading.ALIKE
    one_row = random = True

    def __init__(self, problem: Problem, steps: int, premises: Collection[Premise] = ()) -> None:
        super().__init__(problem, steps, premises)
        self._latest: int | None = None
        if LINEAR_MODEL in premises:
            self.row_slope, self.add_row = self._row_slope, self._add_row

    @property
    def rows(self) -> int:
        return self._size

    def row_gradient(self, w: ArrayLike, index: int | ArrayLike) -> Vector:
        """Of one row's loss plus the penalty; or the mean of these over an array of indices."""
        point = self._query(w)
        if isinstance(index, int | np.integer):
            self.count(1)
            return self._noted(self._row(point, self._index(index))[1])
        indices = np.array(index)
        if indices.dtype.kind not in "iu" or indices.ndim != 1 or not indices.size:
            raise InputError("row_gradient takes a row's index, or a list of at least one")
        self._index(indices.min()), self._index(indices.max())
        self.count(1, indices.size)
        if kernels := self._kernels:
            gradient = np.zeros(self._shape)
            kernels.batch(point, indices.astype(np.int64, copy=False), gradient)
        else:
            gradient = np.mean([self._row(point, row)[1] for row in indices.tolist()], axis=0)
        return self._noted(gradient)

    def _row_slope(self, w: ArrayLike, index: int) -> float:
        """The gradient of the row's loss is this times the row. It leaves out the penalty."""
        assert self._kernels
        self._latest = self._index(index)
        self.count(1)
        return self._kernels.slope(self._point(w), self._latest)

    def _add_row(self, factor: float, target: Vector) -> None:
        """Add a multiple of the row that `row_slope` read last to `target`, in place."""
        assert self._kernels
        if self._latest is None or self._point(target) is not target:
            raise InputError("add_row follows row_slope, and takes a float64 array to add to")
        self._kernels.add(self._latest, float(factor), target)

    def _index(self, index: int | np.integer) -> int:
        if not 0 <= index < self._size:
            raise InputError(f"rows are numbered from 0 to {self._size - 1}, not {index}")
        return int(index)


class Stream(Oracle):
    name = "stream"
    words = (
        "In each round the solver plays a point, pays a convex loss, and only then sees its "
        "subgradient"
    )
    reading = Reading.IN_TURN
    online = True

    def __init__(self, problem: Problem, steps: int, premises: Collection[Premise] = ()) -> None:
        super().__init__(problem, steps, premises)
        self.paid, self._total = 0.0, np.zeros(self._shape)
        self._broke = ""  # kept, since the method might catch the error

    @staticmethod
    def next_rows(data: MeanLoss, rng: np.random.Generator, done: int, count: int) -> Indices:
        return data.in_turn(done, count)

    def gradient(self, w: ArrayLike) -> Vector:
        """Play w in the next round, pay that round's loss, and return its gradient."""
        point = self._point(w)
        if self.calls == self._steps or not self.domain.contains(point):
            self._refuse_round()
        value, gradient = self._row(point, self.calls % self._size)
        self.paid += value + (self._rough.value(point) if self._rough.lam else 0.0)
        self._total += point
        self.count(1)
        return gradient

    def _refuse_round(self) -> NoReturn:
        if self.calls == self._steps:
            self._broke = f"it played more than its {self._steps} rounds"
        else:
            self._broke = f"in round {self.calls + 1} it played a point outside the domain"
        raise InputError(self._broke)

    def mean_played(self, stopped: bool) -> Vector:
        if self._broke or not (self.calls == self._steps or stopped):
            few = f"it played {self.calls} of its {self._steps} rounds; each calls problem.gradient"
            raise InputError(self._broke or few)
        return self._total / max(self.calls, 1)


def whole_problem(oracle: Oracle) -> Problem:
    """For built-in code that reads the rows by itself, and then tells `oracle.count` its cost."""
    return oracle._problem
