"""The figure on page one: every measurement as a share of its bound."""

import math
from dataclasses import replace

from boundbench.experiments.tables import Row
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.document import Code, Figure, Text
from boundbench.report.rows import column, grouped, where
from boundbench.report.words import joined, number

LEAST_RATIO = 1e-7  # further left, there would be no room for what matters
MOST_ROWS = 20
_LEFT_OUT = "Vacuous ones, and gaps at the reference's precision, are left out."


def headline(bounds: list[Row], sweeps: list[Row]) -> Figure:
    """A row for each solver, and one for each other kind of bound."""
    solvers = {(row["problem"], row["solver"]) for row in sweeps}
    every: list[Row] = []
    for row in bounds:
        parts = tuple(row["subject"].split(" / ")[:2])
        solver = parts[1] if parts in solvers else None
        every.append(row | {"name": solver or row["claim"].removesuffix(" bound"), "look": solver})
    telling = [mark for mark in every if mark["standing"] != "holds, vacuous"]
    rows = list(grouped(telling or every, "name", "look"))[:MOST_ROWS]  # alarms come first
    names = [name for name, solver in sorted(rows, key=lambda row: (not row[1], row[1] or ""))]
    marks = [mark for mark in telling or every if mark["name"] in names]
    least = min((mark["ratio"] for mark in marks if mark["ratio"] > LEAST_RATIO), default=0.1)
    edge = 10.0 ** math.floor(math.log10(least / 2))

    caption: list[Text] = [
        "Each measurement as a share of its bound; a mark is one verdict on a bound. "
    ]
    caption.append(_LEFT_OUT if telling else "All of them are vacuous.")
    if unseen := [Code(name) for name in grouped(every, "name") if name not in names]:
        why = " That leaves no row for " if len(names) < MOST_ROWS else " There is no room for "
        caption += [why, joined(unseen), "."]
    if any(mark["ratio"] < edge for mark in marks):
        caption.append(f" Those drawn at {number(edge)} are smaller still, zero or negative.")
    if any(m["ratio"] > 1 and m["false_alarm"] for m in where(marks, verdict="holds")):
        caption.append(" A random method may exceed its bound by chance without being refuted.")
    ratios = column(marks, "ratio")
    limits = (max(min(*ratios, 1), edge), max(*ratios, 1))
    axes = Axis("measured / bound", log=True, limits=limits), Axis("", names=names)
    return Figure("headline", Chart(*axes, _series(marks, names)), caption)


def _series(marks: list[Row], names: list[str]) -> list[Series]:
    def points(label: str, rows: list[Row]) -> Series:
        # Spread about the row by the golden ratio, so that equal ratios do not hide each other.
        spread = [0.5 * ((0.5 + 0.618 * at) % 1 - 0.5) for at in range(len(rows))]
        ys = [names.index(row["name"]) + shift for row, shift in zip(rows, spread, strict=True)]
        return Series(label, column(rows, "ratio"), ys, "points", None)

    series = [Series("the bound", [1, 1], [-0.49, len(names) - 0.51], "bound", None)]
    passed = [mark for mark in where(marks, control=False) if mark["verdict"] != "refuted"]
    for (name, look), rows in grouped(passed, "name", "look").items():
        series.append(replace(points(name, rows), look=look, legend="not refuted"))
    if controls := where(marks, control=True):
        series.append(replace(points("control", controls), kind="rings"))
    if refuted := where(marks, verdict="refuted", control=False):
        series.append(replace(points("refuted", refuted), kind="crosses"))
    return series
