"""Step rules: functions of the proved constants `c` and of where the run is `now`."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from boundbench.problems.problem import Constants


class Now(NamedTuple):
    t: float  # this step, from 1
    steps: float  # the horizon T
    squared_norm: float  # of this step's gradient
    squared_norms: float  # their sum so far, this step's included


Rule = Callable[[Constants, Now], float]
Output = Literal["average", "weighted", "last"]  # weighted: iterate t counts t times


def fixed(c: Constants, now: Now) -> float:
    return c.D / (c.G * math.sqrt(now.steps))


def anytime(c: Constants, now: Now) -> float:
    return c.D / (c.G * math.sqrt(now.t))


def adaptive(c: Constants, now: Now) -> float:
    return c.D / math.sqrt(2 * now.squared_norms) if now.squared_norms > 0 else 0.0


def strongly_convex(c: Constants, now: Now) -> float:
    return 1 / (c.mu * now.t)


def strongly_convex_weighted(c: Constants, now: Now) -> float:
    return 2 / (c.mu * (now.t + 1))


def smooth(c: Constants, now: Now) -> float:
    return 1 / c.L


def falling(c: Constants, now: Now) -> float:
    return c.R * (now.steps - now.t) / (c.G * now.steps**1.5)
