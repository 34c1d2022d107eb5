"""The bounds turned round: how many rows they ask for."""

from dataclasses import replace

from boundbench.theory.boosting import rounds_needed
from boundbench.theory.generalization import Concepts
from boundbench.theory.search import least_size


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
