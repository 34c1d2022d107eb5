"""Limits and ticks of an axis, worked out without drawing so that each figure is drawn once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from boundbench.report.charts import Axis
from boundbench.report.words import number, power

MOST_TICKS = 7
LARGEST = 1e100  # of an axis, so that its margins cannot overflow


class Scale(NamedTuple):
    kind: str
    limits: tuple[float, float]
    ticks: Sequence[float]
    labels: Sequence[str]
    options: dict[str, float]


def fit_scale(axis: Axis, values: Sequence[float]) -> Scale:
    if axis.names:
        names = axis.names
        return Scale("linear", (-0.6, len(names) - 0.4), range(len(names)), names, {})
    finite = filter(math.isfinite, axis.limits or values)
    values = [min(max(value, -LARGEST), LARGEST) for value in finite]
    sizes = [max(abs(value), 1 / LARGEST) for value in values if value] or [1.0]
    low, high = min(values, default=0), max(values, default=1)
    if not axis.log:
        return _linear(low, high, whole=all(value == round(value) for value in values))
    return _signed(low, high, min(sizes)) if low < 0 else _log(min(sizes), max(sizes))


def _linear(low: float, high: float, whole: bool) -> Scale:
    room = 0.05 * (max(high - low, abs(high) / 5) or 1)
    limits = (low - room, high + room)
    integer = whole and (low, high) != (0, 1)  # from 0 to 1 it is a share, and otherwise a count
    locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=1 + (high > low))
    ticks = [float(t) for t in locator.tick_values(*limits) if limits[0] <= t <= limits[1]]
    return Scale("linear", limits, ticks, [number(t, 6) for t in ticks], {})


def _log(low: float, high: float) -> Scale:
    decades = math.log10(high) - math.log10(low)
    room = 10 ** max(0.05 * decades, (0.7 - decades) / 2)
    low, high = low / room, high * room
    exponents = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    if len(exponents) >= 3:
        ticks = _thinned(exponents, MOST_TICKS)
        return Scale("log", (low, high), [10.0**e for e in ticks], list(map(_decade, ticks)), {})
    near = range(exponents.start - 1, exponents.stop)
    for multiples in (1, 2, 5), (1, 3):
        found = [(m, e) for e in near for m in multiples if low <= m * 10.0**e <= high]
        if len(found) < MOST_TICKS - 1:
            break
    values = [m * 10.0**e for m, e in found]
    plain = all(-3 <= e <= 3 for _, e in found)
    powers = [f"{m}×{power(e)}".removeprefix("1×") for m, e in found]
    return Scale("log", (low, high), values, list(map(number, values)) if plain else powers, {})


def _signed(low: float, high: float, least: float) -> Scale:
    """Logarithmic on both sides of a linear stretch around zero."""
    top = math.log10(max(-low, high))
    first = math.floor(max(math.log10(least), top - 6))
    limits = (min(2 * low, -1.5 * 10.0**first), max(2 * high, 1.5 * 10.0**first))
    below, above = (range(first, math.floor(math.log10(abs(end))) + 1) for end in limits)
    stride = math.ceil((len(below) + len(above)) / (MOST_TICKS + 2))
    ticks = {-(10.0**e): "−" + _decade(e) for e in below[::stride]} | {0.0: "0"}
    ticks |= {10.0**e: _decade(e) for e in above[::stride]}
    options = {"linthresh": 10.0**first, "linscale": stride}
    return Scale("symlog", limits, list(ticks), list(ticks.values()), options)


def _thinned(exponents: range, most: int) -> list[int]:
    stride = math.ceil(len(exponents) / most)
    return [exponent for exponent in exponents if exponent % stride == 0]


def _decade(exponent: int) -> str:
    return {0: "1", 1: "10"}.get(exponent) or power(exponent)
