"""An oracle as a compiled method sees it. Its methods are those of solvers/oracles.py."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.experimental import structref
from numba.extending import overload_attribute, overload_method

from boundbench.compiled.hints import unlikely
from boundbench.compiled.jit import OPTIONS, call_address, check_signals, inline, kernel, unowned
from boundbench.problems.rows import add_row as add_one_row
from boundbench.signatures import signature
from boundbench.solvers.jit import rows

# Places in `tallies`, which Python reads while the method runs and afterwards.
CALLS, VALUE_CALLS, ROWS_READ, PAID, YIELDS, DUE, BUDGET, LAST, POLLED, LATEST = range(10)
STEEPEST, TALLIES = 10, 11
_POLL = 1 << 22  # numbers touched between two looks for Ctrl-C
_FIELDS = ("first", "constants", "rows", "optimum", "model", "rough", "domain", "rounds")
_BUFFERS = ("dimension", "tallies", "output", "total", "report")


class StopError(Exception):
    """The budget is spent, or the last step is taken."""


class SignalError(Exception):
    pass


class RoundRefusedError(Exception):
    pass


@structref.register
class _ViewType(types.StructRef):
    pass


class View(structref.StructRefProxy):
    pass


structref.define_proxy(View, _ViewType, [*_FIELDS, *_BUFFERS])


@kernel
def make_view(fields: tuple[Any, ...]) -> Any:
    """The caller keeps `fields` for as long as the view is used."""
    return View(*unowned(fields))


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function a method of the view."""

    def chosen(*_types: Any) -> Any:
        return function

    chosen.__signature__ = signature(function)  # type: ignore[attr-defined]
    options: dict[str, Any] = {"strict": False, "jit_options": {**OPTIONS, "forceinline": True}}
    overload_method(_ViewType, function.__name__, **options)(chosen)
    return function


# These are no methods, because a method counts references to its arguments, at each call.


@inline
def _count(tallies: Any, tally: int, read: int, dimension: int) -> None:
    tallies[tally] += 1
    tallies[ROWS_READ] += read
    if unlikely(tallies[ROWS_READ] > tallies[POLLED]):
        tallies[POLLED] = tallies[ROWS_READ] + _POLL / (20 + dimension)
        if check_signals():
            raise SignalError


@inline
def _note(tallies: Any, gradient: Any) -> None:
    squared_norm = 0.0
    for j in range(gradient.size):
        squared_norm += gradient[j] ** 2
    tallies[STEEPEST] = max(tallies[STEEPEST], squared_norm)


@inline
def _check(shape: tuple[int, ...], dimension: int) -> None:
    if unlikely(len(shape) != 1 or shape[0] != dimension):
        raise ValueError("a point must have as many coordinates as problem.start")


@inline
def _row(index: Any, count: int) -> Any:
    if unlikely(not 0 <= index < count):
        raise IndexError("rows are numbered from 0 to problem.rows - 1")
    return index


@inline
def _shrink(penalty: Any, v: Any, step: float, out: Any) -> None:
    size = rows.penalty_size(penalty, v)
    for j in range(out.size):
        out[j] = penalty.shrunk(v[j], size, step) if j < penalty.covered(v.size) else v[j]


@inline
def _keep(w: Any, output: Any) -> None:
    _check(w.shape, output.size)
    for j in range(output.size):
        output[j] = w[j]


@inline
def _end_step(tallies: Any, report: int) -> None:
    """Python records the points that are due."""
    tallies[YIELDS] += 1
    if unlikely(tallies[YIELDS] >= tallies[DUE]):
        if check_signals():  # an error in the callback would be lost
            raise SignalError
        tallies[DUE] = call_address(report, 0.0, 0.0)
    if unlikely(tallies[ROWS_READ] >= tallies[BUDGET] or tallies[YIELDS] >= tallies[LAST]):
        raise StopError


@overload_attribute(_ViewType, "start")
def _start(self: Any) -> Any:
    def copy(self: Any) -> Any:
        return self.first.copy()

    return copy


@_method
def value(self: Any, w: Any) -> float:
    _check(w.shape, self.dimension)
    point, model, total = np.ascontiguousarray(w), self.model, 0.0
    _count(self.tallies, VALUE_CALLS, self.rows, self.dimension)
    for row in range(self.rows):
        total += rows.row_loss(model, point, row)
    for_gradients = model.penalty.at(rows.penalty_size(model.penalty, point))
    return total / self.rows + for_gradients + self._rough_value(point)


@_method
def _rough_value(self: Any, w: Any) -> float:
    return self.rough.at(rows.penalty_size(self.rough, w))


@_method
def gradient(self: Any, w: Any) -> Any:
    _check(w.shape, self.dimension)
    point, out, tallies = np.ascontiguousarray(w), np.zeros(w.size), self.tallies
    if not self.rounds:
        _count(self.tallies, CALLS, self.rows, self.dimension)
        rows.batch_gradient(self.model, point, range(self.rows), out)
        _note(tallies, out)
        return out
    nearest, moved = self.project(point), 0.0
    for j in range(point.size):
        moved = max(moved, abs(point[j] - nearest[j]))
        self.total[j] += point[j]
    if (
        tallies[CALLS] == self.rounds
        or not moved <= 1e-9 * self.constants.D
        or np.isnan(point.sum())
    ):
        raise RoundRefusedError
    paid = rows.row_gradient(self.model, point, int(tallies[CALLS]) % self.rows, out)
    tallies[PAID] += paid + self._rough_value(point)
    _count(self.tallies, CALLS, 1, self.dimension)
    return out


@_method
def sample_gradient(self: Any, w: Any, rng: Any) -> Any:
    _check(w.shape, self.dimension)
    point, out = np.ascontiguousarray(w), np.zeros(w.size)
    _count(self.tallies, CALLS, 1, self.dimension)
    rows.sample_gradient(self.model, point, rng.random(), out)
    _note(self.tallies, out)
    return out


@_method
def row_gradient(self: Any, w: Any, index: Any) -> Any:
    _check(w.shape, self.dimension)
    point, out = np.ascontiguousarray(w), np.zeros(w.size)
    if isinstance(index, int):
        _count(self.tallies, CALLS, 1, self.dimension)
        rows.row_gradient(self.model, point, _row(index, self.rows), out)
    else:
        _row(index.min(), self.rows), _row(index.max(), self.rows)
        _count(self.tallies, CALLS, index.size, self.dimension)
        rows.batch_gradient(self.model, point, index, out)
    _note(self.tallies, out)
    return out


@_method
def row_slope(self: Any, w: Any, index: Any) -> float:
    _check(w.shape, self.dimension)
    _count(self.tallies, CALLS, 1, self.dimension)
    self.tallies[LATEST] = _row(index, self.rows)
    return rows.row_slope(self.model, np.ascontiguousarray(w), index)


@_method
def add_row(self: Any, factor: float, target: Any) -> None:
    _check(target.shape, self.dimension)
    add_one_row(self.model.rows, _row(int(self.tallies[LATEST]), self.rows), factor, target)


@_method
def project(self: Any, w: Any) -> Any:
    _check(w.shape, self.dimension)
    point = w.astype(np.float64)
    self.domain.project_in_place(point)
    return point


@_method
def prox(self: Any, v: Any, step: float) -> Any:
    _check(v.shape, self.dimension)
    point = np.empty(v.size)
    _shrink(self.rough, v, step, point)
    self.domain.project_in_place(point)
    return point


@_method
def _yielded(self: Any, w: Any) -> None:
    """Stands in for `yield w`."""
    if w is not None:
        _keep(w, self.output)
    elif not self.rounds:
        raise ValueError("a solver must yield a point; only on a stream may it yield nothing")
    _end_step(self.tallies, self.report)
