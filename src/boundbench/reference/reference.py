"""A certified optimum, and the evidence for it."""

from dataclasses import dataclass

from boundbench.problems.inputs import Vector
from boundbench.problems.problem import Problem


class _Key:
    """Takes a problem's key, or the problem: hashing its data can take longer than solving it.

    That is the problem before any rounds are played, since only it remembers what X was.
    """

    def __set__(self, reference: Reference, key: str | Problem) -> None:
        vars(reference)["problem_key"] = key

    def __get__(self, reference: Reference | None, owner: type) -> str:
        if reference is None:
            raise AttributeError("problem_key")  # tells `dataclass` that there is no default
        key = vars(reference)["problem_key"]
        if isinstance(key, Problem):
            key.objective.check_unchanged(thorough=True)
            key = vars(reference)["problem_key"] = key.played(reference.rounds).key
        return key


@dataclass(frozen=True, eq=False)
class Reference:
    """lower ≤ f* ≤ upper. `point` proves the upper end and `dual` the lower, with no solver."""

    lower: float
    upper: float
    point: Vector
    dual: Vector  # with data: a slope of the loss for each row
    method: str  # what found them; the proof does not depend on it
    problem_key: _Key = _Key()  # of the problem as played
    rounds: int | None = None
    covers: float | None = None  # with no domain: a ball's radius, if the proof ends there

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the key, not the problem."""
        return vars(self) | {"problem_key": self.problem_key}

    def __repr__(self) -> str:
        played = "" if self.rounds is None else f" on {self.rounds} rounds"
        ball = "" if self.covers is None else f" where ‖w‖ ≤ {self.covers:g}"
        return f"Reference({self.lower!r} ≤ f* ≤ {self.upper!r}{played}{ball}, by {self.method})"
