"""The tables of convergence. `params` spells a setting of the solver's parameters."""

import math
from collections.abc import Mapping

from boundbench.claims.judge import Judge
from boundbench.claims.measures import MEASURES
from boundbench.experiments.convergence import problem_row as problem_row  # declares its table
from boundbench.problems.constants import Constants
from boundbench.results.records import Record
from boundbench.solvers.oracles import ORACLES

_SWEEP = ("problem", "solver", "params")
CURVE = (*_SWEEP, "control", "step_scale")


class ReferenceRow(
    Record, table="references", promised=True, sort_by=("problem", "variant", "rounds")
):
    problem: str
    rounds: int | None
    lower: float
    upper: float
    method: str
    variant: str | None
    certificate: str  # a file in the folder of the job that stored this row


_RUN_ADDED = ("strayed", "value_calls", "measured", "start_measured", "doubt")


class RunRow(
    Record,
    table="convergence",
    promised=True,
    sort_by=(*CURVE, "steps", "repeat"),
    added=_RUN_ADDED,
):
    """A run with a `fault` has no measurements."""

    problem: str
    solver: str
    params: str = ""
    steps: int
    step_scale: float
    repeat: int
    control: bool
    value: float = math.nan
    gap: float = math.nan
    bound: float = math.nan
    D: float
    G: float
    gradient_calls: int | None = None
    train_error: float | None = None
    test_error: float | None = None
    row_gradients: int | None = None
    linearised_regret: float | None = None
    largest_gradient: float | None = None
    start_value: float
    lower: float
    upper: float
    fault: str | None = None
    strayed: bool = False  # it read a function outside the domain that it is given for
    value_calls: int | None = None
    measured: float = math.nan  # what the bound is on, if that is not the gap
    start_measured: float = math.nan
    doubt: float = math.nan  # the true measure is within this of `measured`

    @property
    def curve(self) -> str:
        """The name of the curve that it lies on, over the horizons."""
        scale = f"step×{self.step_scale:g}" if self.step_scale != 1 else ""
        name = " / ".join(filter(None, [self.problem, self.solver, self.params, scale]))
        return f"{name} (control)" if self.control else name

    @property
    def precision(self) -> float:
        """A gap up to this size cannot be told from zero."""
        return self.upper - self.lower + 1e-15 * abs(self.upper)


class TraceRow(Record, table="traces", sort_by=(*_SWEEP, "step_scale", "repeat", "steps")):
    """A point along a run of the longest horizon. Its seconds are among the timings."""

    problem: str
    solver: str
    params: str = ""
    step_scale: float
    repeat: int
    steps: int  # so far
    row_gradients: int
    value: float = math.nan
    gap: float = math.nan  # none for an online solver, whose best fixed point changes as it plays


_SWEEP_ADDED = ("rows", "start_gap", "sigma", "measure", "delta", "passes", "sequential", "formula")


class SweepRow(Record, table="sweeps", sort_by=_SWEEP, added=_SWEEP_ADDED):
    """One solver at one setting on one problem, with the constants that it met."""

    problem: str
    solver: str
    params: str = ""
    title: str
    oracle: str
    claim: str | None
    plugin: bool
    linear: bool
    status: str  # ran, failed or premise_failed
    note: str = ""
    audit: str | None = None
    audited: bool | None = None
    informative_from: int | None = None
    capped: bool | None = None
    D: float
    G: float
    R: float
    L: float
    mu: float
    dimension: float
    roundness: float
    rows: float = math.nan
    start_gap: float = math.nan
    sigma: float = math.nan
    measure: str = "gap"
    delta: float = math.nan  # of a claim with high probability
    passes: float | None = None  # its budget
    sequential: bool | None = None  # runs were added while their mean was above the bound
    formula: str = ""  # a plugin's bound as text, if it is one formula

    @property
    def subject(self) -> str:
        return " / ".join(filter(None, [self.problem, self.solver, self.params]))

    @property
    def constants(self) -> Constants:
        return Constants(*(float(getattr(self, name)) for name in Constants._fields))

    def judge(self, false_alarm: float) -> Judge:
        return Judge(
            self.constants,
            self.claim or "always",
            false_alarm,
            online=self.online,
            linear=self.linear,
            measure=MEASURES[self.measure],
            delta=self.delta,
            one_row=ORACLES[self.oracle].one_row,
            sequential=bool(self.sequential),
        )

    @property
    def online(self) -> bool:
        return ORACLES[self.oracle].online


class Slack(Record, table="slack", sort_by=("problem", "solver", "steps", "stage")):
    """The value of one link of the proof, on one run."""

    problem: str
    solver: str
    steps: int
    stage: int
    name: str
    value: float


class Tuning(Record, table="tuning", sort_by=_SWEEP, added=("steps", "row_gradients")):
    problem: str
    solver: str
    params: str = ""
    mean_value: float | None
    chosen: bool
    at_edge: str = ""  # the parameters whose chosen value is at an end of their grid
    steps: int | None = None
    row_gradients: float | None = None


class Rate(Record, table="rates"):
    problem: str
    solver: str
    params: str = ""
    step_scale: float
    slope: float = math.nan
    slope_low: float = math.nan
    slope_high: float = math.nan
    epsilon: float | None = None
    steps_needed: int | None = None
    steps_predicted: int | None = None


def spell(params: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={value}" for key, value in params.items())
