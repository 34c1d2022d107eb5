"""`bb.plot`: which of the report's charts shows what."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, cast

import numpy as np

from boundbench.challenges.exact.worst_case import WorstCase
from boundbench.challenges.result import Challenge
from boundbench.errors import InputError, choose
from boundbench.experiments.boosting.measure import margin_rows, round_rows
from boundbench.experiments.boosting.report import errors_chart, margins_chart
from boundbench.experiments.challenge.plot import challenge_ratios, path_chart
from boundbench.experiments.challenge.sketch import MOST_DIMENSIONS
from boundbench.experiments.convergence.plot import horizon_chart, is_traced, trace_chart
from boundbench.learning.model import Model
from boundbench.problems.convexity import Counterexample
from boundbench.reference.reference import Reference
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.drawing import Drawing, draw, solver_looks
from boundbench.solvers.run import Run

View = Literal["gap", "trace", "path", "ratios", "errors", "margins", "segment"]
Views = Mapping[str, Callable[[], Chart]]  # the default first


def plot(
    runs: Run | Sequence[Run] | Challenge | WorstCase | Model | Counterexample,
    reference: Reference | Sequence[Reference] | None = None,
    *,
    show: View | None = None,
) -> Drawing:
    """Draw runs, a boosted model or a counterexample, as the report would.

    Args:
        runs: Runs on one problem, of which those that differ only in their seeds make a band. Or
            what `bb.challenge`, `bb.worst_case`, `bb.boost` or `bb.check_convexity` returns.
        reference: For runs, the certified optimum; for online runs, one for each horizon. With
            none, each is certified here.
        show: For runs, the "gap" and its bound against the horizon; the "trace" of each, which is
            the default if all have one; or the "path" of one run in one or two dimensions. For a
            challenge or worst case, that "path", which is the default if it can show a
            counterexample, or the "ratios" to the bound. For a model, its "errors" or "margins".

    Returns:
        A Matplotlib figure.
    """
    given = reference if isinstance(reference, list | tuple) and reference else [reference]
    if reference is not None and not all(isinstance(each, Reference) for each in given):
        raise InputError('plot takes what certify returns as its reference; a view is show="path"')
    views = _views(runs, reference)
    chart = choose("show", show or next(iter(views)), views)()
    return draw(chart, solver_looks([chart]))


def _views(subject: object, reference: Reference | Sequence[Reference] | None) -> Views:
    match subject:
        case Run():
            return _run_views([subject], reference)
        case [*runs] if runs and all(isinstance(run, Run) for run in runs):
            return _run_views(cast(list[Run], runs), reference)
        case Challenge(run=Run() as run):
            views: dict[str, Callable[[], Chart]] = {
                "path": lambda: path_chart(run),
                "ratios": lambda: challenge_ratios(subject),
            }
            drawn = (
                subject.verdict.verdict == "refuted" and run.problem.dimension <= MOST_DIMENSIONS
            )
            return views if drawn else dict(reversed(views.items()))
        case Challenge():
            raise InputError(f"this challenge has nothing to plot: {subject.verdict.note}")
        case WorstCase():
            return {"path": lambda: path_chart(subject.run)}
        case Model():
            rows, verdicts = len(subject.margins), subject.verdicts
            return {
                "errors": lambda: errors_chart(round_rows("", subject), rows, verdicts),
                "margins": lambda: margins_chart(list(margin_rows("", subject)), verdicts),
            }
        case Counterexample():
            return {"segment": lambda: _segment_chart(subject)}
    raise InputError(
        "plot takes what solve returns, or a list of such runs; or what challenge, worst_case or "
        "boost returns; or a counterexample from check_convexity"
    )


def _run_views(runs: list[Run], reference: Reference | Sequence[Reference] | None) -> Views:
    if len({run.problem.key for run in runs}) > 1:
        raise InputError("plot shows one problem; plot each problem's runs on their own")
    origins = {(run.solver, run.method.function, run.problem.start.tobytes()) for run in runs}
    if len(origins) > len({run.solver for run in runs}):
        raise InputError(
            "the runs of one solver make one curve, but these differ in their start, or the "
            "solver was defined again between them; plot them apart, or rename the solver"
        )

    def path() -> Chart:
        if len(runs) > 1:
            raise InputError(f"a path is that of one run, and {len(runs)} were given")
        return path_chart(runs[0])

    views: dict[str, Callable[[], Chart]] = {
        "gap": lambda: horizon_chart(runs, reference),
        "trace": lambda: trace_chart(runs, reference),
        "path": path,
    }
    return {"trace": views["trace"]} | views if is_traced(runs) else views


def _segment_chart(found: Counterexample) -> Chart:
    """The function between the two points, and the straight line that convexity sets it."""
    values, first, last = found.values, found.values[0], found.values[-1]
    if found.check == "tangent":
        line, witness = (
            Series("tangent", [0, 1], [first, last + found.excess], "bound"),
            (1.0, last),
        )
    else:
        middle = values[len(values) // 2]
        line, witness = Series("chord", [0, 1], [first, last], "bound"), (0.5, middle)
    series = [
        Series("function", np.linspace(0, 1, len(values)).tolist(), values),
        line,
        Series("counterexample", [witness[0]], [witness[1]], "crosses", None),
    ]
    return Chart(Axis("t"), Axis("f(x + t·(y − x))"), series)
