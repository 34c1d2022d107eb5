"""What a challenge found, and how hard it looked."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from boundbench.claims.verdict import Verdict
from boundbench.displayed import Displayed
from boundbench.errors import InputError
from boundbench.problems.constants import Constants
from boundbench.problems.problem import Problem
from boundbench.reference.reference import Reference
from boundbench.solvers.judge import Measured
from boundbench.solvers.run import Run

if TYPE_CHECKING:
    from boundbench.challenges.exact.worst_case import WorstCase


class Hardest(NamedTuple):
    """The hardest problem found in one class, at one horizon."""

    function_class: str
    steps: int
    family: str
    measured: float
    bound: float
    runs: int


class Exact(NamedTuple):
    function_class: str
    steps: int
    worst_case: WorstCase


@dataclass(frozen=True, repr=False)
class Challenge(Displayed):
    """The outcome of `bb.challenge`. Print it for the whole finding.

    Attributes:
        verdict: On the hardest problem: "refuted" only if that problem breaks the claim.
        ratio: Measured ÷ bound there.
        problem: That problem; None if the method ran on none.
        steps: Its horizon.
        seeds: Those of the runs on it that gave the verdict.
        run: The first of them.
        results: What each of those runs measured.
        false_alarm: This problem's share of the chance of a false alarm, at which it was judged.
        reference: Its certified optimum.
        constants: Those that the bound was given.
        evidence: "worst_case" if the verdict covers its whole class at that horizon, else "search".
        family, function_class: What kind of problem it is, in words.
        constraint_active: For a counterexample, whether its domain affects the run or the optimum.
        tested: The names of the classes that were searched.
        untested: For each class on which the method does not run: why, and the `assumes` to add.
        failures: On the classes that were searched: how many problems it failed on, by reason.
        hardest: For each class and horizon, the hardest problem's numbers.
        exact: The exact worst cases that were computed.
        trials, calls: How many problems were tried, and how many oracle calls they took.
    """

    verdict: Verdict
    tested: tuple[str, ...]
    untested: dict[str, str]
    failures: dict[str, int]
    hardest: tuple[Hardest, ...]
    exact: tuple[Exact, ...]
    trials: int
    calls: int
    ratio: float = float("nan")
    problem: Problem | None = None
    steps: int = 0
    seeds: tuple[int, ...] = ()
    run: Run | None = None
    results: tuple[Measured, ...] = ()
    false_alarm: float = 0.0
    reference: Reference | None = None
    constants: Constants | None = None
    evidence: Literal["search", "worst_case"] = "search"
    family: str = ""
    function_class: str = ""
    constraint_active: bool = False

    @property
    def longest(self) -> int:
        """The longest horizon that was tried."""
        return max((each.steps for each in self.hardest), default=0)

    @property
    def effort(self) -> str:
        """How hard the claim was tested, in a sentence."""
        classes = f"{len(self.tested)} class{'' if len(self.tested) == 1 else 'es'}"
        searched = f"Tried {self.trials:,} problems of {classes}, up to T={self.longest:,}"
        proved = sorted({each.steps for each in self.exact if each.worst_case.proved})
        if not proved or self.verdict.verdict == "refuted":
            return f"{searched}."
        return f"{searched}; exact worst cases met it at T={', '.join(map(str, proved))}."

    def save(self, path: Path | str) -> None:
        """Write the hardest problem to a .npz file, which `bb.load_problem` reads."""
        from boundbench.challenges.stored import save

        if self.problem is None:
            raise InputError("there is no problem to save, since the method ran on none")
        save(self.problem, path)

    @property
    def details(self) -> list[str]:
        """The sentences that follow its verdict."""
        lines = [*self._finding(), self.effort] if self.problem else []
        lines += [f"Not tested where {name}: {why}." for name, why in self.untested.items()]
        if self.failures:
            why, count = (
                max(self.failures, key=self.failures.__getitem__),
                sum(self.failures.values()),
            )
            lines.append(f"Left out {count:,} problems on which the method failed; mostly, {why}.")
        return lines

    def __str__(self) -> str:
        return "\n  ".join([str(self.verdict), *self.details])

    __repr__ = __str__

    def _finding(self) -> list[str]:
        assert self.problem
        assert self.constants
        refuted, d = self.verdict.verdict == "refuted", self.problem.dimension
        c = self.constants._asdict()
        if c["L"] * c["D"] < 1e-11 * c["G"]:  # a linear function, whose L only keeps 1/L finite
            c["L"] = 0.0
        known = [f"{n}={c[n]:.4g}" for n in ("D", "G", "R", "L", "mu") if 0 < c[n] < float("inf")]
        runs = f", over {len(self.seeds):,} runs" if len(self.seeds) > 1 else ""
        lines = [
            f"{'Counterexample' if refuted else 'Hardest'}: {self.family} in {d} "
            f"dimension{'' if d == 1 else 's'}, at {self.ratio:.6g} times the bound{runs}.",
            f"It is {self.function_class}, with {', '.join(known)}.",
        ]
        if self.constraint_active:
            lines.append("Its constraint is active, so the claim may still be true without one.")
        return lines
