"""The charts of a challenge and of a run's path, for `bb.plot`."""

import numpy as np

from boundbench.challenges.result import Challenge
from boundbench.errors import InputError
from boundbench.experiments.challenge.charts import highest, ratio_chart, sketch_chart
from boundbench.experiments.challenge.sketch import MOST_DIMENSIONS, sketch
from boundbench.reference.certify import certify
from boundbench.report.charts import Chart
from boundbench.solvers.run import Run


def challenge_ratios(found: Challenge) -> Chart:
    exact = (
        (each.steps, each.worst_case.lower / each.worst_case.bound)
        for each in found.exact
        if each.worst_case.bound
    )
    searched = ((each.steps, each.measured / each.bound) for each in found.hardest if each.bound)
    return ratio_chart(
        highest("exact worst case", exact, "line", 2)
        + highest("hardest found", searched, "second", 0)
    )


def path_chart(run: Run) -> Chart:
    if run.problem.dimension > MOST_DIMENSIONS:
        raise InputError(
            f"this problem has {run.problem.dimension} dimensions; a path is drawn in one or two"
        )
    if not np.isfinite(run.point).all():
        raise InputError(f"{run.solver} has no path to plot: it reached NaN or infinity")
    parts = sketch(run, certify(run.problem, run.rounds).point)
    return sketch_chart({name: points.tolist() for name, points in parts.items()})
