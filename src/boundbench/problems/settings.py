"""The words that describe a problem, checked in one place for study files and for Python."""

from typing import Literal

from boundbench.errors import InputError, choose, positive
from boundbench.problems.penalties import PENALTIES, NoPenalty, Penalty

Order = Literal["given", "shuffled", "sorted", "drifting"]


def make_penalty(penalty: str | Penalty, lam: float | None) -> Penalty:
    if isinstance(penalty, Penalty):
        return penalty
    kind = choose("penalty", penalty, PENALTIES)
    if kind is NoPenalty and lam:
        raise InputError("lam has no effect without a penalty; add `penalty: l2` or remove lam")
    if kind is not NoPenalty and lam is None:
        raise InputError(f"penalty {penalty} needs its weight; add `lam: 0.01`, for example")
    return kind(positive("lam", lam)) if lam else NoPenalty()
