"""Time boundbench beside a peer, in turns, so that both meet the same machine."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Timing:
    seconds: float  # the median
    spread: float  # (slowest − fastest) / median
    result: Any


@dataclass(frozen=True)
class Measurement:
    """One row of the benchmark table. A row with no peer is timed for its own sake."""

    work: str
    ours: Timing
    peer: str = ""
    theirs: Timing | None = None
    target: float | None = None  # the least speed-up that counts as met
    remark: str = ""  # such as the objective that each side reached


@contextmanager
def one_core() -> Iterator[None]:
    """Hold this thread, and those that it starts, to one core. Only Linux can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def race(*contenders: Callable[[], Any], repeats: int = 3) -> list[Timing]:
    """Call the first contender once untimed, to load its compiled code; then all in turns."""
    contenders[0]()
    seconds: list[list[float]] = [[] for _ in contenders]
    results: list[Any] = [None] * len(contenders)
    for _ in range(repeats):
        for index, contender in enumerate(contenders):
            started = time.perf_counter()
            results[index] = contender()
            seconds[index].append(time.perf_counter() - started)
    return [
        Timing(statistics.median(times), (max(times) - min(times)) / statistics.median(times), last)
        for times, last in zip(seconds, results, strict=True)
    ]
