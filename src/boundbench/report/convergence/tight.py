"""The instances on which the bounds are attained, beside controls that must fail."""

from collections.abc import Iterator

from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.convergence.curves import STEPS, Curve, is_number
from boundbench.report.convergence.evidence import Evidence, fold_long, fold_rest
from boundbench.report.document import Block, Figure, Math, Paragraph, Section, Table, Text, Theorem
from boundbench.report.words import listed, number, percent


def section(evidence: Evidence) -> Section:
    title = "Tight instances"
    claimed = [c for name in evidence.tight for c in evidence.curves[name] if _has_ratio(c)]
    if not claimed:
        return Section(title, [])
    controlled = any(curve["control"] for curve in claimed)
    blocks: list[Block] = [
        Paragraph(
            "A bound that is loose on ordinary data would let a wrong solver pass. These instances ",
            ["live on an interval, with ", Math("D = G = 1"), ", and come close to attaining "],
            [Math("D G \\/ sqrt(T)"), ": a kink beside the wall for full gradients, an adversary "],
            "for online solvers, and a small drift hidden in noise for sampled gradients.",
            " A control runs a wrong step and is judged against the right step's bound, so it must "
            "be refuted." * controlled,
        )
    ]
    if any(row["linear"] for row in evidence.sweeps if row["problem"] in evidence.tight):
        blocks.append(_LINEARISED)
    blocks += [*_finding(claimed), fold_long("The tight instances", _table(evidence, claimed))]
    blocks += fold_rest("More tight instances", list(_figures(claimed)), 4)
    return Section(title + " and controls" * controlled, blocks)


_LINEARISED = Theorem(
    "Linearised regret",
    [
        [
            "For any gradients ",
            Math("g_t"),
            " of norm at most ",
            Math("G"),
            ", projected steps of ",
        ],
        ["size ", Math("eta = D \\/ (G sqrt(T))"), " give, on every single run,"],
    ],
    Math("max_u 1/T sum_(t=1)^T g_t dot (w_t - u) <= (D G) / sqrt(T) ."),
    "This needs no optimum and no statistics, so it also catches a wrong step in a random solver.",
)


def _has_ratio(curve: Curve) -> bool:
    return curve.claimed and min(curve.mean("bound")) > 0


def _ratios(curve: Curve) -> list[float]:
    return [gap / bound for gap, bound in zip(curve.mean("gap"), curve.mean("bound"), strict=True)]


def _finding(claimed: list[Curve]) -> Iterator[Block]:
    right = [curve for curve in claimed if not curve["control"] and curve["step_scale"] == 1]
    if ends := [f"{curve.name} at {percent(_ratios(curve)[-1])}" for curve in right]:
        yield Paragraph(f"At the longest horizon, as a share of the bound, we find {listed(ends)}.")


def _table(evidence: Evidence, claimed: list[Curve]) -> Table:
    rows: list[list[Text]] = []
    for curve in claimed:
        last = curve.horizons[-1]
        linear = [run["linearised_regret"] for run in last if is_number(run["linearised_regret"])]
        standings = [row["standing"] for row in evidence.judged(curve)]
        rows.append(
            [
                curve.name,
                f"×{number(curve['step_scale'])}" + ", control" * bool(curve["control"]),
                curve.steps[-1],
                len(last),
                number(_ratios(curve)[-1], 4),
                number(max(linear) / last[0]["bound"], 4) if linear else None,
                listed(standing.removesuffix(", vacuous") for standing in standings),
            ]
        )
    columns: list[Text] = ["Solver", "Step", Math("T"), "Runs", "Mean gap", "Linearised regret"]
    caption = (
        "The longest horizon on the tight instances: the mean gap, and the greatest linearised "
        "regret of any run, as multiples of the bound. Verdicts cover every horizon."
    )
    return Table(caption, [*columns, "Verdicts"], rows)


def _figures(claimed: list[Curve]) -> Iterator[Block]:
    for problem, solver in dict.fromkeys((curve["problem"], curve["solver"]) for curve in claimed):
        own = [c for c in claimed if (c["problem"], c["solver"]) == (problem, solver)]
        shown = [curve for curve in own if curve["control"] or curve["step_scale"] == 1] or own
        ends = [min(c.steps[0] for c in shown), max(c.steps[-1] for c in shown)]
        series = [_series(curve) for curve in shown]
        ratios = [ratio for one in series for ratio in one.y]
        wide = min(ratios) >= 0 and max(ratios) > 4
        series.append(Series("bound", ends, [1, 1], "bound", None))
        controlled = any(curve["control"] for curve in shown)
        yield Figure(
            f"tight-{problem}-{solver}",
            Chart(STEPS, Axis("measured / bound", log=wide), series),
            f"{solver} on its tight instance"
            + ", beside controls with a wrong step" * controlled
            + "."
            + " Lines are means; single runs may exceed a bound on the expectation."
            * any(curve.repeated for curve in shown),
            [f"{problem} / {solver}", problem],
        )


def _series(curve: Curve) -> Series:
    label = curve.name if curve["step_scale"] == 1 else f"step ×{number(curve['step_scale'])}"
    if curve["control"]:
        look = 3 if float(curve["step_scale"]) < 1 else 6
        return Series(f"control: {label}", curve.steps, _ratios(curve), "second", look)
    shares = [[run["gap"] / run["bound"] for run in runs] for runs in curve.horizons]
    band = (list(map(min, shares)), list(map(max, shares))) if curve.repeated else None
    return Series(label, curve.steps, _ratios(curve), look=curve["solver"], band=band)
