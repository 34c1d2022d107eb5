"""What a verdict is, and the rules that reach one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Outcome = Literal["holds", "refuted", "inconclusive", "premise_failed"]

TOLERANCE = 1e-9  # relative; the tight instances attain their bounds exactly


@dataclass(frozen=True)
class Verdict:
    """One claim about one subject: a row of verdicts.csv."""

    claim: str
    subject: str
    measured: float
    bound: float
    verdict: Outcome
    vacuous: bool = False  # doing nothing would have passed too
    control: bool = False  # wrong on purpose, so it must be refuted
    fault: bool = False  # the solver failed a premise, not the data
    false_alarm: float = 0.0  # the chance of refuting a true claim
    experiment: str = ""  # the problem or experiment that the subject belongs to
    note: str = ""

    @property
    def alarming(self) -> bool:
        """Whether this verdict makes the study fail."""
        if self.control:
            return self.verdict != "refuted"
        return self.fault or self.verdict == "refuted"

    def __str__(self) -> str:
        numbers = f"measured {self.measured:.4g}, bound {self.bound:.4g}"
        remarks = [numbers] * (not math.isnan(self.measured)) + ["vacuous"] * self.vacuous
        details = "; ".join(filter(None, [*remarks, self.note]))
        return f"{self.verdict}: {self.claim} for {self.subject}" + f" ({details})" * bool(details)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))


def exceeds(measured: float, bound: float) -> bool:
    """True beyond the tolerance, and for NaN."""
    return not measured <= bound + TOLERANCE * abs(bound)


def compare(least: float, most: float, bound: float) -> Outcome:
    """Judge a quantity that is known only to lie in [least, most]."""
    if not exceeds(most, bound):
        return "holds"
    return "refuted" if exceeds(least, bound) else "inconclusive"


def azuma_factor(runs: int, false_alarm: float) -> float:
    """How far above its bound the mean gap of independent SGD runs may lie by chance."""
    return 1 + math.sqrt(2 * math.log(1 / false_alarm) / runs)


def refutes_expectation(gaps: Sequence[float], bound: float, false_alarm: float) -> bool:
    """Whether independent gaps refute `E gap ≤ bound`, with no other assumption.

    Under the claim the product of (1 + gap/bound)/2 has mean at most 1, so by Markov's inequality
    it reaches 1/false_alarm with at most that probability.
    """
    if bound <= 0:
        return max(gaps) > 0
    wealth = sum(math.log(0.5 + max(0.0, gap) / (2 * bound)) for gap in gaps)
    return wealth >= math.log(1 / false_alarm)
