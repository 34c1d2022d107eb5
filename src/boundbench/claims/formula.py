"""A user's bound as text, found by calling it on symbols in place of numbers."""

import ast
import builtins
import math
from collections.abc import Callable, Container
from types import FunctionType, SimpleNamespace

import numpy as np

from boundbench.problems.constants import Constants
from boundbench.signatures import signature

_LONGEST = 200  # characters, while every operation still has its brackets
_CALLS = (
    *("sqrt", "cbrt", "log", "log2", "log10", "log1p", "exp", "ceil", "floor"),
    *("min", "max", "minimum", "maximum", "abs", "int"),
)


def spelled(bound: Callable[..., float], params: Container[str]) -> str:
    """Such as "L * R**2 / (2 * T)". Empty if the bound branches, loops or is too long.

    `params` are the solver's. Those that the bound names stay as names.
    """
    try:
        named = {name for name in signature(bound).parameters if name in params}
        if named & {*Constants._fields, "T"}:
            return ""
        constants = Constants._make(map(_Symbol, Constants._fields))
        found = _symbolic(bound)(constants, _Symbol("T"), **{n: _Symbol(n) for n in named})
        return ast.unparse(ast.parse(_text(found))).replace(" ** ", "**")
    except Exception:  # whatever it did to a symbol that only a number allows
        return ""


def _text(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, _Symbol | int | float):
        raise TypeError(value)
    return value.text if isinstance(value, _Symbol) else f"({value})"


def _operator(sign: str, order: int = 1) -> Callable[..., _Symbol]:
    return lambda *sides: _Symbol(f"({sign.join(map(_text, sides[::order]))})")


def _call(name: str) -> Callable[..., _Symbol]:
    return lambda *values: _Symbol(f"{name}({','.join(map(_text, values))})")


class _Symbol:
    """It cannot be compared or tested, so no branch is taken on a guess."""

    __bool__ = __eq__ = __array_ufunc__ = None  # type: ignore[assignment]
    __add__, __sub__, __mul__, __truediv__, __pow__ = map(_operator, [*"+-*/", "**"])
    __radd__, __rsub__, __rmul__, __rtruediv__, __rpow__ = (
        _operator(sign, -1) for sign in [*"+-*/", "**"]
    )

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST:
            raise OverflowError(text)
        self.text = text

    def __neg__(self) -> _Symbol:
        return _Symbol(f"(-{self.text})")


def _symbolic(bound: Callable[..., float]) -> Callable[..., object]:
    """A copy that finds the usual functions, such as math.sqrt, ready for symbols."""
    if not isinstance(bound, FunctionType):
        return bound
    swaps: dict[int, object] = {}
    for home in builtins, math, np:
        calls = {name: _call(name) for name in _CALLS if name in vars(home)}
        swaps |= {id(vars(home)[name]): call for name, call in calls.items()}
        swaps[id(home)] = SimpleNamespace(**vars(home) | calls)
    seen = vars(builtins) | bound.__globals__
    names = {name: swaps.get(id(value), value) for name, value in seen.items()}
    copy = FunctionType(bound.__code__, names, None, bound.__defaults__, bound.__closure__)
    copy.__kwdefaults__ = bound.__kwdefaults__
    return copy
