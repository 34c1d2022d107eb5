"""The bounds turned round: how many rows they ask for."""

from collections.abc import Callable
from dataclasses import replace

from boundbench.theory.boosting import rounds_needed
from boundbench.theory.generalization import Concepts

MOST_ROWS = 10**18


def least_size(bound: Callable[[int], float], epsilon: float) -> int | None:
    """The least n whose bound is at most ε, for a bound that falls with n."""
    low, high = 1, 2
    while not bound(high) <= epsilon:
        if high > MOST_ROWS:
            return None
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if bound(middle) <= epsilon else (middle, high)
    return high


def rows_needed(
    concepts: Concepts, epsilon: float, delta: float, gamma: float | None = None
) -> int | None:
    """For a true error of ε with no training error. With an edge γ, n rows get T₀(n) rounds.

    The bound rises a little wherever T₀ steps up, so a slightly smaller n may pass as well.
    """

    def bound(size: int) -> float:
        rounds = rounds_needed(size, gamma) if gamma else concepts.rounds
        return replace(concepts, rounds=rounds).realizable(size, delta)

    return least_size(bound, epsilon)
