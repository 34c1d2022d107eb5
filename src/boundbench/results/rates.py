"""The measured rate of each sweep, and the steps that it needed beside those predicted."""

import math
from statistics import fmean, linear_regression

from boundbench.experiments.tables import Row, Tables
from boundbench.problems.problem import Constants
from boundbench.results.grouping import grouped
from boundbench.results.judge_convergence import sweeps_with_runs
from boundbench.theory.guarantees import GUARANTEES

_CLEAR = 10  # a gap counts once it is this many times the reference's precision


def rates(tables: Tables) -> list[Row]:
    rows = []
    for sweep, runs in sweeps_with_runs(tables):
        if runs := [run for run in runs if not (run["control"] or run["fault"])]:
            scale = min({run["step_scale"] for run in runs}, key=lambda s: (abs(math.log(s)), s))
            gaps = _mean_gaps([run for run in runs if run["step_scale"] == scale])
            names = {column: sweep[column] for column in ("problem", "solver", "params")}
            rows.append(names | {"step_scale": scale} | _slope(gaps) | _steps(sweep, scale, gaps))
    return rows


def _mean_gaps(runs: list[Row]) -> dict[int, float]:
    gaps = {}
    for (steps,), repeats in sorted(grouped(runs, "steps").items()):
        first, gap = repeats[0], fmean(run["gap"] for run in repeats)
        precision = _CLEAR * (first["upper"] - first["lower"] + 1e-15 * abs(first["start_value"]))
        if gap < -precision:  # a regret that changes sign has no rate
            return {}
        if gap > precision:
            gaps[steps] = gap
    return gaps


def _slope(gaps: dict[int, float]) -> Row:
    """Least squares of log gap on log T, with Student's 95% interval."""
    if len(gaps) < 3:
        return dict.fromkeys(("slope", "slope_low", "slope_high"))
    from scipy.special import stdtrit

    x, y = [math.log(steps) for steps in gaps], [math.log(gap) for gap in gaps.values()]
    slope, intercept = linear_regression(x, y)
    residual = sum((b - intercept - slope * a) ** 2 for a, b in zip(x, y, strict=True))
    spread, freedom = sum((a - fmean(x)) ** 2 for a in x), len(x) - 2
    margin = float(stdtrit(freedom, 0.975)) * math.sqrt(residual / freedom / spread)
    return {"slope": slope, "slope_low": slope - margin, "slope_high": slope + margin}


def _steps(sweep: Row, scale: float, gaps: dict[int, float]) -> Row:
    """ε is the least mean gap that was measured, so nothing is interpolated."""
    if not gaps:
        return dict.fromkeys(("epsilon", "steps_needed", "steps_predicted"))
    needed, predicted = min(gaps, key=gaps.__getitem__), None
    if (guarantee := GUARANTEES.get(sweep["solver"])) and guarantee.formula:
        constants = Constants(*(float(sweep[name]) for name in Constants._fields))
        predicted = guarantee.steps_for(constants, gaps[needed], step_scale=scale)
    return {"epsilon": gaps[needed], "steps_needed": needed, "steps_predicted": predicted}
