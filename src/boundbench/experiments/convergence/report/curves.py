"""Runs gathered into curves over the horizon, and the chart of gap against bound."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from boundbench.claims.measures import GAP, Measure
from boundbench.experiments.convergence.records import (
    CURVE,
    RunRow,
    SweepRow,
)
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.words import number
from boundbench.results.records import grouped

_UP = {
    "gap": "gap to the optimum",
    "distance": "distance to the optimum",
    "gradient_norm": "gradient norm",
}
STEPS = Axis("steps T", log=True)


@dataclass(frozen=True)
class Curve:
    """One solver at one setting on one problem. A horizon's repeats are summarised together."""

    horizons: list[list[RunRow]]
    title: str  # the solver's
    measure: Measure = GAP  # what its bound is on
    shows: Measure = GAP  # what stands in its runs' `gap`

    @property
    def as_bounded(self) -> Curve:
        """With what its bound is on in place of the gap."""
        if self.measure is self.shows:
            return self
        horizons = [
            [replace(run, gap=run.measured, lower=0.0, upper=run.doubt) for run in runs]
            for runs in self.horizons
        ]
        return replace(self, horizons=horizons, shows=self.measure)

    @property
    def first(self) -> RunRow:
        return self.horizons[0][0]

    @property
    def solver(self) -> str:
        return self.first.solver

    @property
    def name(self) -> str:
        return solver_name(self.first)

    @property
    def label(self) -> str:
        return self.name + self._scale

    @property
    def legend(self) -> str:
        params = self.first.params
        return (f"{self.title} ({params})" if params else self.title) + self._scale

    @property
    def _scale(self) -> str:
        scale = self.first.step_scale
        return "" if scale == 1 else f", step ×{number(scale)}"

    @property
    def precision(self) -> float:
        """The widest bracket that a run was judged against."""
        return max(run.precision for runs in self.horizons for run in runs)

    @property
    def claimed(self) -> bool:
        """Whether it has a bound on what it shows."""
        finite = all(math.isfinite(runs[0].bound) for runs in self.horizons)
        return finite and self.measure is self.shows

    @property
    def repeated(self) -> bool:
        return any(len(runs) > 1 for runs in self.horizons)

    @property
    def steps(self) -> list[int]:
        return [runs[0].steps for runs in self.horizons]

    def mean(self, key: str) -> list[float]:
        return [fmean(getattr(run, key) for run in runs) for runs in self.horizons]

    def gaps(self, x: Sequence[float] | None = None, online: bool = False) -> Series:
        """Only regret can be negative; a gap below zero is rounding, or a fault told elsewhere."""

        def gap(run: RunRow) -> float:
            return run.gap if online and run.gap < -run.precision else max(run.gap, 0.0)

        gaps = [list(map(gap, runs)) for runs in self.horizons]
        band = (list(map(min, gaps)), list(map(max, gaps))) if self.repeated else None
        means = list(map(fmean, gaps))
        return Series(self.label, x or self.steps, means, "line", self.solver, band, self.legend)

    def bounds(self, x: Sequence[float] | None = None) -> Series:
        label = f"bound for {self.name}"
        return Series(
            label, x or self.steps, self.mean("bound"), "bound", self.solver, legend="bound"
        )


def solver_name(row: RunRow | SweepRow) -> str:
    return f"{row.solver} ({row.params})" if row.params else row.solver


def curves(runs: Iterable[RunRow], solvers: Mapping[str, tuple[str, Measure]]) -> list[Curve]:
    """`solvers` has each one's title, and what its bound is on."""
    measured = sorted((run for run in runs if math.isfinite(run.gap)), key=lambda run: run.steps)
    groups = [runs for _, runs in sorted(grouped(measured, *CURVE).items())]
    return [
        Curve(list(grouped(runs, "steps").values()), *solvers[runs[0].solver]) for runs in groups
    ]


def against(
    x: Axis, series: list[Series], shown: Sequence[Curve], online: Container[str] = ()
) -> Chart:
    """Gaps on a log axis, with the references' precision as the floor. `online` names solvers."""
    labels = {"regret per round" if c.solver in online else _UP[c.shows.name] for c in shown}
    y = Axis(labels.pop() if len(labels) == 1 else "gap, or regret per round", log=True)
    return Chart(x, y, series, max(curve.precision for curve in shown), "at reference precision")


def gap_chart(shown: Sequence[Curve], online: Container[str]) -> Chart:
    series = [curve.gaps(online=curve.solver in online) for curve in shown]
    series += [curve.bounds() for curve in shown if curve.claimed]
    rounds = all(curve.solver in online for curve in shown)
    return against(Axis("rounds T", log=True) if rounds else STEPS, series, shown, online)
