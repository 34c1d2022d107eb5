"""The ellipsoid method against GD, and GD where convexity fails."""

import math

from boundbench.experiments.tables import Row
from boundbench.report.charts import Axis, Chart, Kind, Series
from boundbench.report.document import Block, Figure, Math, Paragraph, Ref, prose
from boundbench.report.rows import column, grouped, where
from boundbench.report.words import counted, number, percent

_NAMES = {"ellipsoid": "ellipsoid", "gd": "GD"}
_CURVES: dict[str, Kind] = {"measured": "line", "guaranteed": "bound"}


def ellipsoid(rows: list[Row]) -> list[Block]:
    cells = grouped(rows, "features", "accuracy")
    wins: dict[str | None, list[tuple[int, float]]] = {"ellipsoid": [], "gd": [], None: []}
    for cell, pair in cells.items():
        steps = {row["solver"]: row["measured"] or math.inf for row in pair}
        tied = steps["gd"] == steps["ellipsoid"]
        wins[None if tied else min(steps, key=steps.__getitem__)].append(cell)
    even = {row["features"]: row["break_even"] for row in rows}
    winners = [Series("equal guarantees", list(even), list(even.values()), "bound", None)]
    for solver, won in wins.items():
        label = f"{_NAMES[solver]} took fewer" if solver else "neither did"
        x, y = [cell[0] for cell in won], [cell[1] for cell in won]
        winners += [Series(label, x, y, "points" if solver else "rings", solver)] if won else []

    most = max(even)
    curves = []
    for solver, own in grouped(where(rows, features=most), "solver").items():
        for key, kind in _CURVES.items():
            if known := [row for row in own if row[key]]:
                x, y = column(known, "accuracy"), column(known, key)
                curves.append(Series(f"{_NAMES[solver]}, {key}", x, y, kind, solver))
    accuracy = Axis("accuracy ε (gap / D·G)", log=True)
    return [
        Paragraph(
            prose(
                "For a gap of $epsilon D G$, GD is guaranteed to need at most $1 \\/ epsilon^2$ "
                "steps in any dimension, and the ellipsoid method about $2 d^2 ln(1 \\/ epsilon)$"
            ),
            f". At d = {most} the ellipsoid method's guarantee is the better one below ε = ",
            even[most],
            ". Measured on least absolute deviations in the unit ball, it took fewer steps in "
            f"{len(wins['ellipsoid'])} of {counted(len(cells), 'case')} and GD in "
            f"{len(wins['gd'])} (",
            Ref("demonstration-ellipsoid"),
            "). Each of its steps also updates a d × d matrix.",
        ),
        Figure(
            "demonstration-ellipsoid",
            Chart(Axis("dimension d", log=True), accuracy, winners),
            "Which method reached each accuracy in fewer steps. Below the dashed line the "
            "ellipsoid method has the better guarantee.",
            shows=["ellipsoid"],
        ),
        Figure(
            "demonstration-ellipsoid-steps",
            Chart(accuracy, Axis("steps", log=True), curves),
            f"Steps needed at d = {most}. Horizons were tried in ratios of √2, so a measured count "
            "may be high by that much. A missing point was not reached within "
            f"{max(column(where(rows, features=most), 'cap')):,} steps.",
        ),
    ]


def knapsack(rows: list[Row]) -> list[Block]:
    (relaxed,), (integer,) = where(rows, method="relaxation"), where(rows, method="integer")
    runs, best = where(rows, method="gd"), integer["value"]
    values = sorted(column(runs, "value"))
    stalled = sum(row["at_rest"] and row["value"] < best for row in runs)
    ends = [0, len(runs) + 1]
    series = [
        Series("relaxation", ends, [relaxed["upper"]] * 2, "bound", None),
        Series("integer optimum", ends, [best] * 2, "second", 2),
        Series("GD", range(1, len(runs) + 1), values, "line", "gd"),
    ]
    return [
        Paragraph(
            f"Choose among {integer['items']} items the most valuable set that fits a sack. "
            "Allowing fractions of items makes the problem convex; that relaxation has the "
            f"certified optimum {number(relaxed['upper'], 6)}, against ",
            best,
            " for whole items, found by branch and bound. Subtracting a large multiple of ",
            Math("sum_i x_i^2 (1 - x_i)^2"),
            " forces whole items again and keeps the objective smooth, but the problem is no "
            "longer convex, so the premise of GD's theorem fails. From "
            f"{counted(len(runs), 'random start')}, projected GD came to rest below the integer "
            f"optimum {counted(stalled, 'time')}; its best run reached "
            f"{percent(values[-1] / best)} of it (",
            Ref("demonstration-knapsack"),
            ").",
        ),
        Figure(
            "demonstration-knapsack",
            Chart(Axis("start, from worst to best"), Axis("value"), series),
            "Where GD ends on the non-convex form of knapsack, with the penalty included.",
            shows=["knapsack"],
        ),
    ]
