"""Solvers against each other: at equal cost, across problems, and over their settings."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from boundbench.experiments.tables import Row
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.convergence.curves import Curve, against, gap_chart
from boundbench.report.convergence.evidence import Evidence, each
from boundbench.report.document import (
    Block,
    Code,
    Figure,
    Paragraph,
    Section,
    Strong,
    Table,
    Text,
    fold_long,
    fold_rest,
)
from boundbench.report.rows import column, grouped, where
from boundbench.report.words import counted, joined, number, percent

TOLERANCE = 0.01  # of the best progress that any solver made, as in Moré and Wild's profiles
MOST_SETTINGS = 8
_RUN = ("problem", "solver", "params", "control", "step_scale", "steps")


def section(evidence: Evidence) -> Section:
    timings = grouped(where(evidence.tables.get("timings", []), stage="run"), *_RUN)
    rivals = [name for name in evidence.examined if len(evidence.best(name)) > 1]
    costs = each(rivals, lambda problem: _cost_figures(evidence.best(problem), timings))
    blocks: list[Block] = []
    if costs:
        blocks += [_COST, *fold_rest("More comparisons", costs, 2), *_profile(evidence)]
    blocks += _ends(evidence)
    blocks += _tuning(evidence.tables.get("tuning", []))
    settings = each(evidence.examined, lambda problem: _setting_figures(evidence, problem))
    return Section("Solvers compared", blocks + fold_rest("More settings", settings, 2))


_COST = Paragraph(
    "Steps are not a fair measure, since a full gradient reads every row and a sampled one reads "
    "one. Cost is therefore counted in gradients of single rows, and in seconds with compilation "
    "left out; a run that took longer than one with more steps is not drawn."
)


def _cost_figures(shown: list[Curve], timings: dict[tuple, list[Row]]) -> Iterator[Block]:
    problem = shown[0]["problem"]
    if costed := [curve for curve in shown if _costs(curve)]:
        series = [curve.gaps(_costs(curve)) for curve in costed]
        chart = against(Axis("gradients of single rows", log=True), series, costed)
        yield Figure(
            f"cost-{problem}", chart, ["Gap against cost on ", Code(problem), ".", _leader(series)]
        )
    series = []
    for curve in shown:
        keys = [tuple(runs[0][key] for key in _RUN) for runs in curve.horizons]
        if all(key in timings for key in keys):
            seconds = [max(median(column(timings[key], "seconds")), 1e-7) for key in keys]
            # A run that took longer than one with more steps was disturbed, and is left out.
            kept = [at for at, time in enumerate(seconds) if time == min(seconds[at:])]
            steady = Curve([curve.horizons[at] for at in kept])
            series.append(steady.gaps([seconds[at] for at in kept]))
    if series:
        chart = against(Axis("seconds", log=True), series, shown)
        caption = ["Gap against a run's median time on ", Code(problem), ".", _leader(series)]
        yield Figure(f"seconds-{problem}", chart, caption)


def _costs(curve: Curve) -> list[float]:
    """Empty for a solver whose gradients could not be counted."""
    known = all(run["row_gradients"] for runs in curve.horizons for run in runs)
    return curve.mean("row_gradients") if known else []


def _leader(series: list[Series]) -> Text:
    """Who gets first to a gap that all of them reach."""
    target = max(min(one.y) for one in series)
    first = [min(x for x, y in zip(s.x, s.y, strict=True) if y <= target) for s in series]
    leaders = [Code(s.label) for s, cost in zip(series, first, strict=True) if cost == min(first)]
    if len(leaders) == len(series):
        return ""
    return [f" All reach a gap of {number(target)}, and ", joined(leaders), " most cheaply."]


def _profile(evidence: Evidence) -> Iterator[Block]:
    """Dolan and Moré's performance profile."""
    contests = []
    for problem in evidence.ordinary:
        shown = [curve for curve in evidence.best(problem) if _costs(curve)]
        if len(shown) > 1 and not evidence.problems[problem]["start_is_optimal"]:
            contests.append(_factors(shown))
    if len(contests) < 2:
        return
    finite = [factor for contest in contests for factor in contest.values() if factor < math.inf]
    series = []
    for solver in sorted({solver for contest in contests for solver in contest}):
        own = [contest.get(solver, math.inf) for contest in contests]
        ends = sorted({1.0, 2 * max(finite), *(factor for factor in own if factor < math.inf)})
        shares = [sum(factor <= end for factor in own) / len(own) for end in ends]
        series.append(Series(solver, ends, shares, "steps", solver))
    winners = sorted((one for one in series if one.y[0]), key=lambda one: -one.y[0])
    wins = ([f"{round(one.y[0] * len(contests))} for ", Code(one.label)] for one in winners)
    yield Figure(
        "performance-profile",
        Chart(
            Axis("cost, as a multiple of the cheapest solver's", log=True),
            Axis("share of problems solved", limits=(0, 1)),
            series,
        ),
        [
            f"Performance profile over {counted(len(contests), 'problem')}. A run solves one if it "
            f"makes {percent(1 - TOLERANCE)} of the best progress that any solver made. A solver's "
            "cost is that of its cheapest such run among the horizons tried, in row gradients. "
            "A problem that it was not run on counts as unsolved. Wins, with ties: ",
            joined(wins, len(series)),
            ".",
        ],
    )


def _factors(shown: list[Curve]) -> dict[str, float]:
    start = shown[0].horizons[0][0]
    least = min(min(curve.mean("gap")) for curve in shown)
    target = least + TOLERANCE * max(start["start_value"] - start["lower"] - least, 0)
    costs = {}
    for curve in shown:
        runs = zip(_costs(curve), curve.mean("gap"), strict=True)
        costs[curve["solver"]] = min((c for c, gap in runs if gap <= target), default=math.inf)
    return {solver: cost / min(costs.values()) for solver, cost in costs.items()}


def _ends(evidence: Evidence) -> list[Block]:
    rows: list[list[Text]] = []
    for problem in evidence.ordinary:
        for curve in evidence.best(problem):
            last = Curve(curve.horizons[-1:])
            gap = last.mean("gap")[0]
            told = gap if gap > curve.precision else "at reference precision"
            errors = (
                None if last[key] is None else last.mean(key)[0]
                for key in ("train_error", "test_error")
            )
            rows.append([problem, curve.name, last.steps[0], told, *errors])
    caption = (
        "Where each solver stopped, as the mean over repeats. Errors are the share misclassified, "
        "or the mean squared error."
    )
    columns = ["Problem", "Solver", "Steps", "Gap", "Training error", "Test error"]
    return [fold_long("Where each solver stopped", Table(caption, columns, rows))]


def _tuning(tuning: list[Row]) -> list[Block]:
    tried = grouped(tuning, "problem", "solver")
    chosen = where(tuning, chosen=True)
    if not chosen:
        return []
    rows = [
        [
            *(row[key] for key in ("problem", "solver", "params")),
            len(tried[row["problem"], row["solver"]]),
            number(row["mean_value"], 6),
            row["at_edge"] or "no",
        ]
        for row in chosen
    ]
    text: list[Text] = ["Settings were tuned on seeds that the reported runs do not use. "]
    if edges := [
        [Code(row["at_edge"]), " of ", Code(row["solver"]), " on ", Code(row["problem"])]
        for row in chosen
        if row["at_edge"]
    ]:
        text += [
            Strong("The best value is at the edge of its grid"),
            " for ",
            joined(edges, 4),
            ", ",
        ]
        text.append("so a wider grid may do better.")
    else:
        text.append("No chosen value is at the edge of its grid.")
    columns = ["Problem", "Solver", "Chosen", "Tried", "Mean objective", "At the edge"]
    return [Paragraph(text), fold_long("Tuning", Table("The tuned settings.", columns, rows))]


def _setting_figures(evidence: Evidence, problem: str) -> Iterator[Block]:
    for solver, settings in evidence.settings(problem).items():
        if len(settings) > 1:
            online = solver in evidence.online
            shown = sorted(settings, key=lambda curve: curve.mean("gap")[-1])[:MOST_SETTINGS]
            series = [
                replace(curve.gaps(online=online), label=curve["params"], look=3 + place)
                for place, curve in enumerate(shown)
            ]
            yield Figure(
                f"settings-{problem}-{solver}",
                replace(gap_chart(shown, evidence.online), series=series),
                [
                    [Code(solver), " on ", Code(problem), f" at {len(shown)} of its "],
                    f"{len(settings):,} settings, in order of the gap at the longest horizon.",
                ],
                [curve.subject for curve in shown],
            )
