"""Gap against the horizon, and regret for online solvers: theorem, constants, figure, finding."""

from collections.abc import Iterator
from dataclasses import replace

from boundbench.experiments.tables import Row
from boundbench.report.convergence.curves import Curve, against, gap_chart
from boundbench.report.convergence.evidence import Evidence, each, fold_long, fold_rest
from boundbench.report.document import Block, Figure, Math, Paragraph, Section, Table, Text, Theorem
from boundbench.report.rows import column, grouped, where
from boundbench.report.words import counted, listed, number, percent, span
from boundbench.theory.guarantees import GUARANTEES, Guarantee

MOST_CURVES = 4  # in one figure, each with its bound
ORACLES = {
    "full": "Each step sees a subgradient of the objective",
    "sample": "Each step sees an unbiased subgradient, from one row drawn with replacement",
    "stream": "In each round the solver plays a point, pays a convex loss, and only then sees its "
    "subgradient",
}


def section(evidence: Evidence, online: bool) -> Section:
    title = "Online regret" if online else "Convergence"
    sweeps = [row for row in evidence.sweeps if (row["solver"] in evidence.online) == online]
    if not sweeps:
        return Section(title, [])
    ordinary = [row for row in sweeps if row["problem"] not in evidence.tight]
    first = [*evidence.examined, *(n for n in evidence.ordinary if n not in evidence.examined)]
    figures = each(first, lambda problem: _figures(evidence, problem, online))
    theorems = [_theorem(rows[0]) for rows in grouped(sweeps, "solver").values()]
    return Section(
        title,
        [
            _notation(online),
            *fold_rest("More guarantees", theorems, 4),
            fold_long(f"{title}: the constants", _constants(ordinary)),
            *_findings(evidence, ordinary, online),
            *(_orders(evidence) if online else ()),
            *fold_rest(f"{title}: more figures", figures, 4),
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
    if not sweep["claim"]:
        return Paragraph(f"{sweep['title']} ({solver}) claims no bound, and is only measured.")
    if sweep["plugin"] or solver not in GUARANTEES:
        holds = "on every run" if sweep["claim"] == "always" else "in expectation"
        claim = (
            f"{ORACLES[oracle]}. Its author's bound, computed by the plugin, is to hold {holds}."
        )
        return Theorem(f"{solver}, a plugin", claim)
    guarantee = GUARANTEES[solver]
    needs = "".join(f"Assume {premise}. " for premise in guarantee.premises)
    return Theorem(
        f"{guarantee.title}, {solver}",
        [
            [needs, ORACLES[oracle], ". With ", Math(guarantee.step_math), ", "],
            f"for {guarantee.point},",
        ],
        Math(f"{_covered(guarantee)} <= {guarantee.bound_math} ."),
        source=guarantee.source,
    )


def _covered(guarantee: Guarantee) -> str:
    if guarantee.oracle == "stream":
        return "1/T sum_(t=1)^T f_t (w_t) - min_w 1/T sum_(t=1)^T f_t (w)"
    return "f(hat(w)) - f^*" if guarantee.claim == "always" else "EE f(hat(w)) - f^*"


def _constants(sweeps: list[Row]) -> Table:
    """Solvers that share an oracle share their constants."""
    ran = [row for row in sweeps if row["status"] == "ran" and row["claim"]]
    used = {key for row in ran for key in ("R", "L", "mu") if _mentions(row["solver"], key)}
    keys = ["D", "G", *(key for key in ("R", "L", "mu") if key in used)]
    rows: list[list[Text]] = []
    for (problem, _), group in grouped(ran, "problem", "oracle").items():
        starts = {row["solver"]: row["informative_from"] for row in group}
        told = "; ".join(f"{solver} {number(start)}" for solver, start in starts.items())
        rows.append([problem, *(group[0][key] for key in keys), told])
    caption: Text = [
        ["Proved constants. From the horizon ", Math("T^*"), " on, a solver's bound is below the "],
        "gap at the start, and so says something.",
    ]
    return Table(caption, ["Problem", *map(Math, keys), ["Solvers and their ", Math("T^*")]], rows)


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
        pairs = listed((f"{row['solver']} on {row['problem']}" for row in rows), 4)
        text.append(f"Skipped: {pairs} ({(note or 'a premise failed').rstrip('.')}). ")
    if capped := where(sweeps, capped=True):
        pairs = listed((f"{row['solver']} on {row['problem']}" for row in capped), 4)
        text.append(f"The cap on work cut the horizons short for {pairs}.")
    if text:
        yield Paragraph(text)


def _finding(solver: str, verdicts: list[Row]) -> str:
    held = where(verdicts, verdict="holds")
    text = f"The bound for {solver} holds in {len(held):,} of {counted(len(verdicts), 'check')}"
    if vacuous := len(where(held, vacuous=True)):
        text += f" ({vacuous:,} vacuous)"
    ratios = [row["ratio"] for row in verdicts if row["ratio"] is not None]
    return text + (f", with measurements at {span(ratios, 2)} of it. " if ratios else ". ")


def _orders(evidence: Evidence) -> Iterator[Block]:
    """Problems that differ only in the order of their rows, side by side."""
    rows = [evidence.problems[name] for name in evidence.ordinary]
    alike = grouped(rows, "data", "loss", "penalty", "lam", "domain", "radius", "intercept")
    figures = []
    for family in alike.values():
        found = [c for row in family for c in evidence.best(row["problem"], online=True)]
        if len(set(column(family, "order"))) > 1:
            for solver in dict.fromkeys(curve["solver"] for curve in found):
                figures.append(_order_figure(evidence, [c for c in found if c["solver"] == solver]))
    yield from fold_rest("More row orders", figures, 2)


def _order_figure(evidence: Evidence, shown: list[Curve]) -> Figure:
    problem, solver = shown[0]["problem"], shown[0]["solver"]
    orders = [evidence.problems[curve["problem"]]["order"] for curve in shown]
    series = [
        replace(curve.gaps(online=True), label=order, look=3 + place)
        for place, (order, curve) in enumerate(zip(orders, shown, strict=True))
    ]
    series += [replace(shown[0].bounds(), look=None)] if shown[0].claimed else []
    ends = (f"{number(s.y[-1])} {s.label}" for s in series[: len(shown)])
    return Figure(
        f"orders-{problem}-{solver}",
        against(gap_chart(shown, online=True).x, series, shown, online=True),
        f"Regret of {solver} on the rows of {evidence.problems[problem]['data']} in different "
        f"orders. At the longest horizon it is {listed(ends)}.",
    )


def _figures(evidence: Evidence, problem: str, online: bool) -> Iterator[Block]:
    best = sorted(evidence.best(problem, online), key=lambda c: c["solver"] not in ("gd", "sgd"))
    word = "regret" if online else "gap"
    for start in range(0, len(best), MOST_CURVES):
        shown = best[start : start + MOST_CURVES]
        yield Figure(
            f"{word}-{problem}" + f"-part{start // MOST_CURVES + 1}" * bool(start),
            gap_chart(shown, online),
            _caption(evidence, problem, shown, word),
            [*(f"{problem} / {curve['solver']}" for curve in shown), problem],
        )


def _caption(evidence: Evidence, problem: str, shown: list[Curve], word: str) -> str:
    def end(curve: Curve) -> str:
        gap = curve.mean("gap")[-1]
        if abs(gap) <= curve.precision:
            return f"{curve['solver']} is at reference precision"
        if curve.claimed and (bound := curve.mean("bound")[-1]) > 0:
            return f"{curve['solver']} is at {percent(gap / bound)} of its bound"
        return f"{curve['solver']} is at {number(gap)}"

    text = f"{word.capitalize()} on {problem}. At the longest horizon {listed(map(end, shown))}."
    if evidence.problems[problem]["start_is_optimal"]:
        text += " The start is already optimal."
    if any(curve.repeated for curve in shown):
        text += " Bands span the repeats around their mean."
    if any(len(evidence.settings(problem)[curve["solver"]]) > 1 for curve in shown):
        text += " Of several settings, the one that ended best is drawn."
    return text + f" The reference's precision is {number(max(c.precision for c in shown), 1)}."
