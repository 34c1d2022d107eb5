"""The charts of runs that were made in Python, for `bb.plot`."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from boundbench.errors import InputError
from boundbench.experiments.convergence.records import RunRow, spell
from boundbench.experiments.convergence.report.comparison import PASSES
from boundbench.experiments.convergence.report.costs import Progress, cost_chart
from boundbench.experiments.convergence.report.curves import Curve, curves, gap_chart
from boundbench.reference.certify import certify
from boundbench.reference.reference import Reference
from boundbench.report.charts import Axis, Chart
from boundbench.solvers.judge import judge, measured
from boundbench.solvers.run import Run
from boundbench.solvers.trace import TracePoint

type References = Reference | Sequence[Reference] | None


def horizon_chart(runs: list[Run], reference: References) -> Chart:
    """If every run's bound is on the distance, or on the gradient's norm, that is drawn."""
    shown = _curves(runs, reference)
    if len({curve.measure for curve in shown}) == 1:
        shown = [curve.as_bounded for curve in shown]
    return _told_apart(gap_chart(shown, {run.solver for run in runs if run.rounds}), shown)


def is_traced(runs: list[Run]) -> bool:
    """Whether each has a gap along its way, and each setting a single horizon."""
    horizons = {(_setting(run), run.steps) for run in runs}
    traced = all(run.history and not run.rounds for run in runs)
    return traced and len(horizons) == len(set(map(_setting, runs)))


def trace_chart(runs: list[Run], reference: References) -> Chart:
    """Against steps if those cost all solvers the same, and otherwise against passes."""
    if not is_traced(runs):
        raise InputError(
            "a trace needs runs from solve(..., trace=True), with one horizon for each solver; "
            "an online solver has no gap to trace"
        )
    in_passes = len({(run.row_gradients / run.steps) for run in runs}) > 1
    in_passes &= len(set(map(_setting, runs))) > 1 and all(run.row_gradients for run in runs)
    shown = _curves(runs, reference)
    rivals = [_progress(curve, runs, in_passes) for curve in shown]
    chart = cost_chart(Axis(PASSES if in_passes else "steps", log=True), rivals)
    series = [replace(one, legend=c.legend) for one, c in zip(chart.series, shown, strict=True)]
    # A theorem speaks only of the end of its run.
    series += [one.curve.bounds(one.costs[-1:]) for one in rivals if one.curve.claimed]
    return _told_apart(replace(chart, series=series), shown)


def _progress(curve: Curve, runs: list[Run], in_passes: bool) -> Progress:
    own = [run for run in runs if _setting(run) == _setting(curve.first)]
    by_step: dict[int, list[TracePoint]] = defaultdict(list)
    for point in (point for run in own for point in run.history):
        if point.steps and math.isfinite(point.value) and (point.row_gradients or not in_passes):
            by_step[point.steps].append(point)
    steps, rows = sorted(by_step), own[0].problem.objective.size
    passes = [median(point.row_gradients for point in by_step[at]) / rows for at in steps]
    gaps = [[point.value - curve.first.lower for point in by_step[at]] for at in steps]
    return Progress(curve, steps, passes if in_passes else list(map(float, steps)), gaps)


def _told_apart(chart: Chart, shown: list[Curve]) -> Chart:
    """Settings of one solver would share its colour."""
    if len({curve.solver for curve in shown}) == len(shown):
        return chart
    looks = [*range(len(shown)), *(at for at, curve in enumerate(shown) if curve.claimed)]
    series = [replace(one, look=at) for one, at in zip(chart.series, looks, strict=True)]
    return replace(chart, series=series)


def _setting(run: Run | RunRow) -> tuple[str, str, float]:
    params = run.params if isinstance(run, RunRow) else spell(run.params)
    return run.solver, params, run.step_scale


def _curves(runs: list[Run], reference: References) -> list[Curve]:
    if reference is None:
        reference = [certify(runs[0].problem, rounds) for rounds in {run.rounds for run in runs}]
    given = list(reference) if isinstance(reference, Sequence) else [reference]
    rows = []
    for run in runs:
        fitting = (one for one in given if getattr(one, "rounds", None) == run.rounds)
        own: Any = next(fitting, next(iter(given), None))
        verdict = judge(run, own)  # refuses a reference that does not match
        if verdict.fault:
            raise InputError(f"{verdict.subject} has no gap to plot: {verdict.note}")
        rows.append(_row(run, own))
    return curves(rows, {r.solver: (r.method.title, r.method.guarantee.measure) for r in runs})


def _row(run: Run, reference: Reference) -> RunRow:
    cells = measured(run, reference, math.nan)._asdict()
    cells |= {"solver": run.solver, "step_scale": run.step_scale, "params": spell(run.params)}
    return RunRow.parse(cells | {"gap": run.value - reference.lower})
