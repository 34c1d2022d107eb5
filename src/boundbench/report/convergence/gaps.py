"""Gap against the horizon, and regret for online solvers: theorem, constants, figure, finding."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from boundbench.experiments.tables import Row
from boundbench.report.charts import CLASSICS
from boundbench.report.convergence.curves import Curve, gap_chart, in_parts
from boundbench.report.convergence.evidence import Evidence, each, fold_long, fold_rest
from boundbench.report.document import (
    Block,
    Code,
    Figure,
    Math,
    Paragraph,
    Section,
    Table,
    Text,
    Theorem,
)
from boundbench.report.rows import column, grouped, where
from boundbench.report.words import counted, joined, listed, number, span
from boundbench.theory.guarantees import GUARANTEES, Guarantee

ORACLES = {
    "full": "Each step sees a subgradient of the objective",
    "sample": "Each step sees an unbiased subgradient, from one row drawn with replacement",
    "stream": "In each round the solver plays a point, pays a convex loss, and only then sees its "
    "subgradient",
}


def section(evidence: Evidence, online: bool) -> Section:
    title, word = ("Online regret", "regret") if online else ("Convergence", "convergence")
    sweeps = [row for row in evidence.sweeps if (row["solver"] in evidence.online) == online]
    if not sweeps:
        return Section(title, [])
    ordinary = [row for row in sweeps if row["problem"] not in evidence.tight]
    families = _families(evidence) if online else []
    grouped_away = {row["problem"] for family in families for row in family}
    figures = each(
        (name for name in evidence.drawn if name not in grouped_away),
        lambda problem: _figures(evidence, problem, online),
    )
    figures[:0] = [figure for family in families for figure in _orders(evidence, family)]
    solvers = [rows[0] for rows in grouped(sweeps, "solver").values()]
    solvers.sort(key=lambda row: (not row["plugin"], row["solver"] not in CLASSICS))
    return Section(
        title,
        [
            _notation(online),
            *fold_rest(
                f"More guarantees of {word}", [_theorem(s) for s in solvers if s["claim"]], 4
            ),
            *_unclaimed([row["solver"] for row in solvers if not row["claim"]]),
            fold_long(f"The constants for {word}", _constants(ordinary)),
            *_findings(evidence, ordinary, online),
            *fold_rest(f"More figures of {word}", figures, 4),
        ],
    )


def _notation(online: bool) -> Paragraph:
    return Paragraph(
        [
            "The feasible set has diameter ",
            Math("D"),
            ", every gradient that a solver can see has ",
        ],
        ["norm at most ", Math("G"), ", and ", Math("eta"), " is the size of a projected step. "],
        "Rows are played in order, cycling. Regret is the loss paid beyond that of the best fixed "
        "point on the same rounds, which is certified at each horizon. It can be negative."
        if online
        else [
            [
                "The start is within ",
                Math("R"),
                " of an optimum; ",
                Math("L"),
                " is the smoothness ",
            ],
            [
                "and ",
                Math("mu"),
                " the strong convexity, where the objective has them. A step may ",
            ],
            ["depend on the horizon ", Math("T"), ", so each horizon is a run of its own."],
        ],
    )


def _theorem(sweep: Row) -> Block:
    solver, oracle = sweep["solver"], sweep["oracle"]
    if sweep["plugin"] or solver not in GUARANTEES:
        holds = "on every run" if sweep["claim"] == "always" else "in expectation"
        claim = f"{ORACLES[oracle]}. The plugin computes its own bound, and claims it {holds}."
        return Theorem(f"Plugin {solver}", claim)
    guarantee = GUARANTEES[solver]
    needs = "".join(f"Assume {premise}. " for premise in guarantee.premises)
    point = [
        Math(word) if word in ("T", "t") else word for word in re.split("( )", guarantee.point)
    ]
    output: Text = [" and ", Math("hat(w)"), " ", point] if oracle != "stream" else None
    return Theorem(
        guarantee.title + f", {solver}" * (solver != guarantee.title.lower()),
        [needs, ORACLES[oracle], ". With ", Math(guarantee.step_math), output, ","],
        Math(f"{_covered(guarantee)} <= {guarantee.bound_math} ."),
        source=guarantee.source,
    )


def _unclaimed(solvers: list[str]) -> Iterator[Block]:
    if solvers:
        yield Paragraph("No bound is claimed for ", joined(map(Code, solvers), 12), ".")


def _covered(guarantee: Guarantee) -> str:
    if guarantee.oracle == "stream":
        return "1/T sum_(t=1)^T f_t (w_t) - min_w 1/T sum_(t=1)^T f_t (w)"
    return "f(hat(w)) - f^*" if guarantee.claim == "always" else "EE f(hat(w)) - f^*"


def _constants(sweeps: list[Row]) -> Table:
    ran = [row for row in sweeps if row["status"] == "ran" and row["claim"]]
    used = {key for row in ran for key in ("R", "L", "mu") if _mentions(row["solver"], key)}
    keys = ["D", "G", *(key for key in ("R", "L", "mu") if key in used)]
    rows = [
        [
            row["problem"],
            _solver(row),
            *(_proved(row[key]) for key in keys),
            row["informative_from"],
        ]
        for row in ran
    ]
    caption: Text = [
        ["Proved constants. From the horizon ", Math("T^*"), " on, the bound is below the gap at "],
        "the start.",
    ]
    return Table(caption, ["Problem", "Solver", *map(Math, [*keys, "T^*"])], rows)


def _proved(constant: float) -> float | None:
    """No smoothness and no strong convexity are stored as ∞ and 0."""
    return constant if 0 < constant < math.inf else None


def _solver(sweep: Row) -> str:
    return f"{sweep['solver']} ({sweep['params']})" if sweep["params"] else sweep["solver"]


def _mentions(solver: str, constant: str) -> bool:
    return solver not in GUARANTEES or constant in GUARANTEES[solver].bound_math


def _findings(evidence: Evidence, sweeps: list[Row], online: bool) -> Iterator[Block]:
    judged = [
        {**verdict, "solver": solver}
        for problem in evidence.ordinary
        for solver, settings in evidence.settings(problem).items()
        if (solver in evidence.online) == online
        for curve in settings
        for verdict in evidence.bound_verdicts(curve)
    ]
    text = [_finding(solver, rows) for solver, rows in grouped(judged, "solver").items()]
    for note, rows in grouped(where(sweeps, status="premise_failed"), "note").items():
        text.append(["Skipped ", _pairs(rows), f": {note}. "])
    if capped := where(sweeps, capped=True):
        text.append(["The cap on work cut the horizons short for ", _pairs(capped), "."])
    if text:
        yield Paragraph(text)


def _pairs(sweeps: Iterable[Row]) -> Text:
    pairs = grouped(sweeps, "solver", "problem")
    return joined(([Code(solver), " on ", Code(problem)] for solver, problem in pairs), 4)


def _finding(solver: str, verdicts: list[Row]) -> Text:
    held = where(verdicts, verdict="holds")
    text = f" holds in {len(held):,} of {counted(len(verdicts), 'check')}"
    if vacuous := len(where(held, vacuous=True)):
        text += f" ({vacuous:,} vacuous)"
    if ratios := [row["ratio"] for row in verdicts if row["ratio"] is not None]:
        text += f", with measurements at {span(ratios, 2)} times the bound"
    return ["The claim for ", Code(solver), text, ". "]


def _families(evidence: Evidence) -> list[list[Row]]:
    """Problems that differ only in the order of their rows."""
    rows = [evidence.problems[name] for name in sorted(evidence.drawn) if evidence.best(name, True)]
    alike = grouped(rows, "data", "loss", "penalty", "lam", "domain", "radius", "intercept")
    return [rows for rows in alike.values() if 1 < len(set(column(rows, "order"))) == len(rows)]


def _orders(evidence: Evidence, family: list[Row]) -> Iterator[Figure]:
    found = [curve for row in family for curve in evidence.best(row["problem"], online=True)]
    for solver in dict.fromkeys(curve["solver"] for curve in found):
        yield _order_figure(evidence, [curve for curve in found if curve["solver"] == solver])


def _order_figure(evidence: Evidence, shown: list[Curve]) -> Figure:
    problem, solver = shown[0]["problem"], shown[0]["solver"]
    orders = [evidence.problems[curve["problem"]]["order"] for curve in shown]
    series = [
        replace(curve.gaps(online=True), label=order, look=3 + place)
        for place, (order, curve) in enumerate(zip(orders, shown, strict=True))
    ]
    series += [replace(shown[0].bounds(), look=None)] if shown[0].claimed else []
    ends = (f"{number(s.y[-1], 2)} ({s.label})" for s in series[: len(shown)])
    data = evidence.problems[problem]["data"]
    return Figure(
        f"orders-{problem}-{solver}",
        replace(gap_chart(shown, online=True), series=series),
        [
            ["Regret of ", Code(solver), " on the rows of ", Code(data), " in different orders. "],
            f"At the longest horizon it is {listed(ends)}.",
        ],
        [f"{curve['problem']} / {solver}" for curve in shown],
    )


def _figures(evidence: Evidence, problem: str, online: bool) -> Iterator[Block]:
    best = sorted(evidence.best(problem, online), key=lambda curve: curve["solver"] not in CLASSICS)
    word = "regret" if online else "gap"
    for part, shown in enumerate(in_parts(best), 1):
        yield Figure(
            f"{word}-{problem}" + f"-part{part}" * (part > 1),
            gap_chart(shown, online),
            _caption(evidence, problem, shown, word),
            [f"{problem} / {curve['solver']}" for curve in shown],
        )


def _caption(evidence: Evidence, problem: str, shown: list[Curve], word: str) -> Text:
    def end(curve: Curve) -> Text:
        gap = curve.mean("gap")[-1]
        if abs(gap) <= curve.precision:
            state = "reference precision"
        elif curve.claimed and (bound := curve.mean("bound")[-1]) > 0:
            state = f"{number(100 * gap / bound, 2)}% of its bound"
        else:
            state = number(gap)
        return [Code(curve["solver"]), f" ends at {state}"]

    tried = any(len(evidence.settings(problem)[curve["solver"]]) > 1 for curve in shown)
    precision = max(curve.precision for curve in shown)
    return [
        [f"{word.capitalize()} on ", Code(problem), ": ", joined(map(end, shown)), "."],
        " The start is already optimal." * evidence.problems[problem]["start_is_optimal"],
        " Bands span the repeats." * any(curve.repeated for curve in shown),
        " Of several settings, the one that ended best is drawn." * tried,
        f" Reference precision: {number(precision, 1)}.",
    ]
