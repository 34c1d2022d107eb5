"""The verdict table: in full for the HTML, and condensed for the PDF and for LaTeX."""

import math
import re
from collections.abc import Mapping

from boundbench.experiments.tables import Row, Tables
from boundbench.report.document import Table
from boundbench.report.rows import grouped
from boundbench.report.words import printable
from boundbench.results.judge_convergence import subject


def annotated(tables: Tables) -> Tables:
    """Verdicts gain the cells that every part of the report reads, and alarms come first."""
    runs = (run for run in tables.get("convergence", []) if run["gap"] is not None)
    floors = {(subject(run), run["steps"]): precision(run) for run in runs}
    rows = []
    for row in tables.get("verdicts", []):
        horizon = re.fullmatch(r"(.*) / T=(\d+)", row["subject"], re.DOTALL)
        stem, steps = (horizon[1], int(horizon[2])) if horizon else (row["subject"], None)
        found = {"standing": _standing(row), "ratio": _ratio(row), "stem": stem, "steps": steps}
        if (stem, steps) in floors and _is_rounding(row, floors[stem, steps]):
            found |= {"ratio": None, "note": row["note"] or "at reference precision"}
        rows.append(row | found)
    return tables | {"verdicts": sorted(rows, key=lambda row: not row["alarming"])}


def precision(run: Row) -> float:
    """A gap up to this size cannot be told from zero."""
    return run["upper"] - run["lower"] + 1e-15 * abs(run["upper"])


def _is_rounding(verdict: Row, floor: float) -> bool:
    """Such a gap has no ratio: against a bound of 10⁻¹⁰⁰ it would be enormous, and mean nothing."""
    certain = verdict["verdict"] == "holds" and not verdict["false_alarm"]
    measured = verdict["measured"]
    return abs(measured) <= floor or (certain and measured > 1.001 * verdict["bound"])


def _standing(row: Row) -> str:
    if row["control"]:
        return "control survived" if row["alarming"] else "control caught"
    if row["verdict"] == "holds":
        return "holds, vacuous" if row["vacuous"] else "holds"
    if row["verdict"] == "premise_failed":
        return "fault" if row["fault"] else "premise failed"
    return row["verdict"]


def _ratio(row: Row) -> float | None:
    measured, bound = row["measured"], row["bound"]
    if row["verdict"] == "premise_failed" or measured is None or bound is None or not bound > 0:
        return None
    return ratio if math.isfinite(ratio := measured / bound) else None


def nearest(rows: list[Row]) -> Row:
    """The verdict with the greatest ratio, and not a vacuous one if there is a choice."""
    return max(rows, key=lambda row: (not row["vacuous"], row["ratio"] or -math.inf))


def condensed(verdicts: list[Row]) -> Table:
    rows = []
    for (stem, claim, *_), group in grouped(verdicts, "stem", "claim", "verdict", "fault").items():
        row = nearest(group)
        numbers = [row[key] for key in ("measured", "bound", "ratio")]
        rows.append([stem, claim, len(group), *numbers, row["standing"]])
    return Table(
        "Verdicts. Horizons with the same outcome share a row, which gives the one with the "
        "greatest ratio, passing over vacuous ones where it can.",
        ["Subject", "Claim", "Checks", "Measured", "Bound", "Ratio", "Verdict"],
        rows,
    )


def linked(verdicts: list[Row], anchors: Mapping[str, str]) -> list[Row]:
    """Each verdict with the figure that shows it."""

    def link(row: Row) -> str | None:
        starts = [row["subject"][: cut.start()] for cut in re.finditer(r"[ ,]|$", row["subject"])]
        names = [*reversed(starts), row["experiment"]]
        return next((anchors[name] for name in names if name in anchors), None)

    return [
        {
            **{key: printable(row[key] or "") for key in ("standing", "subject", "claim", "note")},
            "numbers": [row[key] for key in ("measured", "bound", "ratio")],
            "alarming": row["alarming"],
            "to": link(row),
        }
        for row in verdicts
    ]
