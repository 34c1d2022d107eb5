"""Gap against the horizon, and regret for online solvers: theorem, constants, figure, finding."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from boundbench.experiments.convergence.records import SweepRow
from boundbench.experiments.convergence.report.curves import Curve, gap_chart
from boundbench.experiments.convergence.report.evidence import Evidence
from boundbench.experiments.convergence.report.theorems import constants, guarantees
from boundbench.report import document as doc
from boundbench.report.charts import CLASSICS, Series
from boundbench.report.document import Block, Code, Text, prose
from boundbench.report.words import counted, joined, number, percent
from boundbench.results.records import grouped, where
from boundbench.results.verdicts import VerdictRow, closeness


def section(evidence: Evidence, online: bool) -> doc.Section:
    title = "Online regret" if online else "Convergence"
    sweeps = [row for row in evidence.sweeps if row.online == online]
    if not sweeps:
        return doc.Section(title, [])
    ordinary = [row for row in sweeps if row.problem not in evidence.tight]
    families = list(_families(evidence)) if online else []
    figures: list[Block] = [_orders(evidence, family) for family in families]
    together = {curve.first.problem for family in families for curve in family}
    for name in (name for name in evidence.drawn if name not in together):
        figures += _figures(evidence, name, online)
    verdicts = [row for name in grouped(sweeps, "solver") for row in evidence.of_solver(name)]
    judged = [row for row in verdicts if row.steps and not row.control]
    blocks = [
        doc.Paragraph(*_findings(sweeps, judged)),
        *guarantees(sweeps, online),
        *doc.fold_rest("More problems", figures, 2 if online else 4),
        doc.Details("The constants", [constants(ordinary)]),
        doc.Details("The checks on each step", [_updates(verdicts)]),
    ]
    return doc.Section(title, blocks, verdicts)


def _findings(sweeps: list[SweepRow], judged: list[VerdictRow]) -> Iterator[Text]:
    held = where(judged, verdict="holds")
    ratios = [row.ratio for row in judged if not row.tight and not math.isnan(row.ratio)]
    if judged:
        solvers = joined(map(Code, grouped(judged, "solver")), 8)
        yield ["On the study's own problems, the bound of ", solvers, " held in "]
        yield f"{len(held):,} of {counted(len(judged), 'check')}. "
    if failed := grouped(where(judged, verdict="refuted"), "solver"):
        yield ["It is ", doc.Strong("refuted"), " for ", joined(map(Code, failed)), ". "]
    if ratios:
        yield f"On ordinary problems at most {percent(max(0, *ratios), 2)} of it was used. "
    if vacuous := where(judged, vacuous=True):
        yield f"A solver that never moves would pass {len(vacuous):,}, which are called vacuous. "
    # Only stored results whose repeats were fixed in advance were judged so.
    if any(row.false_alarm for row in vacuous) and not any(row.sequential for row in sweeps):
        yield "A random solver's mean is allowed a margin for chance, so a check can be vacuous "
        yield "even where the bound is below the gap at the start; more repeats narrow it. "
    skipped = where(sweeps, status="premise_failed")
    for (solver, note), own in grouped(skipped, "solver", "note").items():
        why = note.replace(f"{solver} needs", "it needs")
        yield [Code(solver), " is skipped on ", _problems(own), f": {why}. "]
    if capped := grouped(where(sweeps, capped=True), "solver"):
        cut = ([Code(solver), " (on ", _problems(own), ")"] for solver, own in capped.items())
        yield ["The cap on work cut the runs short for ", joined(cut, 4), "."]


def _updates(verdicts: list[VerdictRow]) -> doc.Table:
    shown = [row for row in verdicts if not row.steps and row.verdict != "premise_failed"]
    return doc.Table(
        "Checks that need no optimum: that a solver's steps are those of its definition, and that "
        "its linearised regret, the regret against its own gradients, is within the bound.",
        ["Subject", "Check", "Measured", "Bound", "Verdict"],
        [[row.subject, row.claim, row.measured, row.bound, row.standing] for row in shown],
        shows=shown,
    )


def _problems(sweeps: Iterable[SweepRow]) -> Text:
    return joined(map(Code, grouped(sweeps, "problem")), 3)


def _families(evidence: Evidence) -> Iterator[list[Curve]]:
    """One online solver's curves on problems that differ only in the order of their rows."""
    rows = [evidence.problems[name] for name in sorted(evidence.drawn) if evidence.best(name, True)]
    for alike in grouped(rows, "definition").values():
        if 1 < len({row.order for row in alike}) == len(alike):
            found = [curve for row in alike for curve in evidence.best(row.problem, online=True)]
            yield from grouped(found, "solver").values()


def _orders(evidence: Evidence, shown: list[Curve]) -> doc.Figure:
    problem, solver = shown[0].first.problem, shown[0].solver
    orders = [evidence.problems[curve.first.problem].order for curve in shown]
    series = [
        replace(curve.gaps(online=True), label=order, legend=None, look=3 + place)
        for place, (order, curve) in enumerate(zip(orders, shown, strict=True))
    ]
    series += [replace(shown[0].bounds(), look=None)] if shown[0].claimed else []
    ends = [[s.y[-1], " on ", Code(c.first.problem)] for s, c in zip(series, shown, strict=False)]
    caption = "Regret of {} on the same rows in different orders. It ends at {}."
    return doc.Figure(
        f"orders-{problem}-{solver}",
        replace(gap_chart(shown, evidence.online), series=series),
        prose(caption, Code(solver), joined(ends)),
        evidence.bound_verdicts(*shown),
    )


def _figures(evidence: Evidence, problem: str, online: bool) -> Iterator[Block]:
    best = sorted(evidence.best(problem, online), key=lambda curve: curve.solver not in CLASSICS)
    figures = {"regret" if online else "gap": best} if best else {}
    for curve in best:
        if curve.measure is not curve.shows:
            figures.setdefault(curve.measure.words, []).append(curve.as_bounded)
    for word, shown in figures.items():
        yield doc.Figure(
            f"{word}-{problem}",
            gap_chart(shown, evidence.online),
            _caption(evidence, problem, shown, word),
            evidence.bound_verdicts(*(curve for curve in shown if curve.measure is curve.shows)),
        )


def _caption(evidence: Evidence, problem: str, shown: list[Curve], word: str) -> Text:
    def end(curve: Curve) -> Text:
        gap = curve.mean("gap")[-1]
        if abs(gap) <= curve.precision:
            state = "reference precision"
        elif gap < 0 and word == "regret":
            state = f"{number(gap, 2)}, ahead of the best fixed point"
        elif curve.claimed and (bound := curve.mean("bound")[-1]) > 0:
            state = f"{percent(gap / bound, 2)} of its bound"
        else:
            state = number(gap)
        return [Code(curve.solver), f" ends at {state}"]

    tried = any(len(evidence.settings(problem)[curve.solver]) > 1 for curve in shown)
    precision = max(curve.precision for curve in shown)
    return [
        [f"{word.capitalize()} on ", Code(problem), ": ", joined(map(end, shown), 12), "."],
        " The start is already optimal." if evidence.problems[problem].start_is_optimal else "",
        " Bands span the repeats." if any(curve.repeated for curve in shown) else "",
        " Of several settings, the best at equal cost is drawn." if tried else "",
        f" The optimum is known to within {number(precision, 1)}, the reference precision.",
    ]


def refutations(evidence: Evidence) -> Iterator[doc.Figure]:
    for curve in (curve for curves in evidence.curves.values() for curve in curves):
        if not (refuted := where(evidence.bound_verdicts(curve), standing="refuted")):
            continue
        chart, worst = gap_chart([curve.as_bounded], evidence.online), max(refuted, key=closeness)
        gaps = dict(zip(curve.steps, chart.series[0].y, strict=True))
        failed = [row.steps for row in refuted if row.steps in gaps and row.steps]
        crosses = Series("refuted", failed, [gaps[steps] for steps in failed], "crosses")
        caption = prose(
            "The claim of {} on {} is refuted at {} of {} horizons, first at $T$ = {}. The ratio "
            "is worst at $T$ = {}, with {} against a bound of {}.",
            *(Code(curve.label), Code(worst.problem), len(refuted), len(gaps)),
            *(min(failed, default=None), worst.steps, worst.measured, worst.bound),
        )
        chart = replace(chart, series=[*chart.series, crosses])
        yield doc.Figure(f"refuted-{worst.stem}", chart, caption, refuted)
