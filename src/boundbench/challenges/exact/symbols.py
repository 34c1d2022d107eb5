"""Numbers that allow only linear arithmetic. Code that runs on them cannot adapt to them.

A vector is a NumPy array of such objects, so stacking, averaging and multiplying by a matrix all
work, and no conversion can turn one into a float unnoticed.
"""

from numbers import Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundbench.problems.inputs import Vector


class Nonlinear(BaseException):
    """The method did what only real numbers allow. Its own `except Exception` lets this pass."""


class Hidden:
    """A number that the method may hold but not use. Each use is added to `uses`."""

    __slots__ = ("uses", "what")

    def __init__(self, what: str, uses: list[str]) -> None:
        self.what, self.uses = what, uses

    def refuse(self, why: str) -> NoReturn:
        self.uses.append(why)
        raise Nonlinear(why)

    def _use(self, *_: object) -> NoReturn:
        self.refuse(self.what)

    def _convert(self, *_: object) -> NoReturn:
        self._use()

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):  # NumPy asks every object whether it is an array
            raise AttributeError(name)
        self._use()

    def __deepcopy__(self, memo: object) -> Hidden:
        return self


_BINARY = ["add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow"]
_OTHERS = ["lt", "le", "gt", "ge", "eq", "ne", "bool", "hash", "abs", "neg", "pos", "round"]
for _name in _BINARY + [f"r{name}" for name in _BINARY] + _OTHERS:
    setattr(Hidden, f"__{_name}__", Hidden._use)
for _name in ["float", "int", "index", "complex", "repr", "format"]:
    setattr(Hidden, f"__{_name}__", lambda self, *_: self._convert())


class Linear(Hidden):
    """One coordinate of a linear combination of the answers so far."""

    __slots__ = ("axis", "weights")

    def __init__(self, weights: Vector, axis: int, uses: list[str]) -> None:
        super().__init__("its steps depend on the answers that it gets", uses)
        self.weights, self.axis = weights, axis

    def _convert(self, *_: object) -> NoReturn:
        self.refuse(
            "it turns a vector into plain floats, which cannot be followed "
            "(to keep vectors, use a list or np.zeros_like)"
        )

    def __add__(self, other: object) -> Any:
        if isinstance(other, Linear):
            if other.axis != self.axis:
                self.refuse("it mixes coordinates")
            return Linear(self.weights + other.weights, self.axis, self.uses)
        if isinstance(other, np.ndarray):
            return NotImplemented
        if other != 0:
            self.refuse("it adds a vector of its own to the answers")
        return self

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if not isinstance(other, Real | np.bool_):
            (other if isinstance(other, Hidden) else self)._use()
        return Linear(self.weights * float(other), self.axis, self.uses)

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Linear:
        return self

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: object) -> Any:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


class Symbols(np.ndarray[Any, Any]):
    """An array of `Linear`. It lets `total += w` replace a float array `total` that is all 0."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            (out,) = options.pop("out")
            if out.dtype == object:
                options["out"] = np.asarray(out)
        plain = [np.asarray(x) if isinstance(x, Symbols) else x for x in inputs]
        result = getattr(ufunc, method)(*plain, **options)
        return result.view(Symbols) if isinstance(result, np.ndarray) else result


def symbolic(weights: Vector, dimension: int, uses: list[str]) -> NDArray[Any]:
    """The vector Σ weights[k] · answer k."""
    vector = np.empty(dimension, dtype=object)
    for axis in range(dimension):
        vector[axis] = Linear(weights, axis, uses)
    return vector.view(Symbols)


def weights_of(vector: ArrayLike, dimension: int, size: int) -> Vector:
    """The inverse of `symbolic`."""
    entries = np.asarray(vector, dtype=object)
    if entries.shape != (dimension,):
        raise Nonlinear("it gives something other than a point")
    rows = np.zeros((dimension, size))
    for axis, entry in enumerate(entries):
        if isinstance(entry, Linear) and entry.axis == axis:
            rows[axis] = entry.weights
        elif isinstance(entry, Linear) or entry != 0:
            raise Nonlinear("it mixes coordinates, or uses a point of its own")
    if not np.isfinite(rows).all():
        raise Nonlinear("its steps are not finite")
    if (rows != rows[0]).any():
        raise Nonlinear("it treats coordinates differently")
    return rows[0]
