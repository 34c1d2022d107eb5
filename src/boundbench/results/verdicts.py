"""A row of verdicts.csv: a verdict, and where in the study it belongs."""

import math
from typing import TYPE_CHECKING, Self

from boundbench.results.records import Record, Tables

if TYPE_CHECKING:
    from boundbench.claims.verdict import Verdict

_ADDED = (
    "problem",
    "solver",
    "steps",
    "curve",
    "bounded",
    "precision",
    "tight",
    "cost",
    "evidence",
)


class VerdictRow(Record, table="verdicts", promised=True, added=_ADDED):
    claim: str
    subject: str
    measured: float = math.nan
    bound: float = math.nan
    verdict: str
    vacuous: bool
    control: bool
    fault: bool
    false_alarm: float
    experiment: str = ""
    note: str = ""
    alarming: bool
    problem: str = ""
    solver: str = ""
    steps: int | None = None  # the horizon, for a verdict on just one
    curve: str = ""  # the subject that such verdicts share across the horizons
    bounded: str = ""  # what the claim bounds, such as "training error"; these are on page one
    precision: float | None = None  # a measurement up to this size cannot be told from zero
    tight: bool = False  # the problem was built to attain the bound
    cost: str = ""  # what the dearest run took, if that is more than one call or row a step
    evidence: str = "instance"  # or search, or worst_case

    @classmethod
    def of(cls, verdict: Verdict, **place: object) -> Self:
        """`place` fills the columns that the verdict does not know."""
        keys = ("vacuous", "control", "fault", "alarming")
        flags = {key: bool(getattr(verdict, key)) for key in keys}  # they may be NumPy's
        return cls.parse(vars(verdict) | flags | place)

    @property
    def stem(self) -> str:
        """The subject, without any horizon."""
        return self.curve or self.subject

    @property
    def standing(self) -> str:
        """The verdict and its flags, in the report's words."""
        if self.control:
            return "control survived" if self.alarming else "control caught"
        if self.verdict == "holds":
            return "holds, vacuous" if self.vacuous else "holds"
        if self.verdict == "premise_failed":
            return "fault" if self.fault else "premise failed"
        return self.verdict

    @property
    def ratio(self) -> float:
        """Measured ÷ bound, or NaN where that means nothing."""
        if self.verdict == "premise_failed" or not self.bound > 0 or self._is_rounding:
            return math.nan
        return ratio if math.isfinite(ratio := self.measured / self.bound) else math.nan

    @property
    def remark(self) -> str:
        return self.note or ("at reference precision" if self._is_rounding else "")

    @property
    def _is_rounding(self) -> bool:
        """Against a bound of 10⁻¹⁰⁰, such a gap would have an enormous ratio."""
        if self.precision is None:
            return False
        certain = self.verdict == "holds" and not self.false_alarm
        small = abs(self.measured) <= self.precision
        return small or (certain and self.measured > 1.001 * self.bound)


def alarms_first(tables: Tables) -> list[VerdictRow]:
    return sorted(tables[VerdictRow], key=lambda row: not row.alarming)


def closeness(row: VerdictRow) -> tuple[bool, float]:
    """Orders verdicts by their ratio, with the vacuous ones lowest."""
    return not row.vacuous, row.ratio if abs(row.ratio) > 0 else -math.inf
