"""Products with a block of consecutive rows, for full gradients."""

from typing import Any

from numpy import uint64

from boundbench.compiled.hints import hidden, prefetch
from boundbench.compiled.jit import inline
from boundbench.compiled.packs import PACK, add_up, load, spread, store
from boundbench.problems.inputs import Vector
from boundbench.problems.rows import LINE, add_row, dot

_ZERO, _ONE, _TWO, _THREE, _FOUR = map(uint64, range(5))
_LINES_IN_FOUR_PACKS = 4 * int(PACK) // LINE


@inline
def _ganged(rows: Any, count: Any) -> Any:
    """How many rows go four at a time. Only dense ones can: they share their columns."""
    return count - count % _FOUR if rows.dense() else _ZERO


@inline
def _four(values: Vector, start: Any, width: Any, count: Any) -> tuple[Any, Any, Any, Any]:
    a, b = load(values, start, count), load(values, start + width, count)
    c, d = load(values, start + _TWO * width, count), load(values, start + _THREE * width, count)
    return a, b, c, d


@inline
def dot_block(rows: Any, first: Any, w: Vector, out: Vector) -> None:
    """`dot` for the rows from `first`. Dense rows go four at a time, to share each load of w."""
    count, values = uint64(out.size), rows.values
    ganged = _ganged(rows, count)
    for k in range(_ZERO, ganged, _FOUR):
        start, width = rows.span(first + k)
        j, a = _ZERO, spread(0.0)
        b = c = d = a
        while j < width:
            x, part = _four(values, start + j, width, width - j), load(w, j, width - j)
            a, b, c, d = a + x[0] * part, b + x[1] * part, c + x[2] * part, d + x[3] * part
            j = hidden(j + PACK)
        out[k], out[k + _ONE] = add_up(a), add_up(b)
        out[k + _TWO], out[k + _THREE] = add_up(c), add_up(d)
    for k in range(ganged, count):
        out[k] = dot(rows, first + k, w)


@inline
def add_block(rows: Any, first: Any, factors: Vector, target: Vector) -> None:
    """`add_row` for the rows from `first`, likewise. It also fetches the next block."""
    count, values = uint64(factors.size), rows.values
    ganged = _ganged(rows, count)
    for k in range(_ZERO, ganged, _FOUR):
        start, width = rows.span(first + k)
        a, b = spread(factors[k]), spread(factors[k + _ONE])
        c, d = spread(factors[k + _TWO]), spread(factors[k + _THREE])
        j, coming = _ZERO, start + count * width
        while j < width:
            for line in range(_LINES_IN_FOUR_PACKS):
                prefetch(values, coming + _FOUR * j + uint64(line * LINE))
            x = _four(values, start + j, width, width - j)
            shares = a * x[0] + b * x[1] + c * x[2] + d * x[3]
            store(target, j, width - j, load(target, j, width - j) + shares)
            j = hidden(j + PACK)
    for k in range(ganged, count):
        if factors[k] != 0:
            add_row(rows, first + k, factors[k], target)
