"""What went wrong, named and shown where it goes wrong."""

from collections.abc import Iterator
from dataclasses import replace

from boundbench.experiments.tables import Row
from boundbench.report.charts import Series
from boundbench.report.convergence.curves import Curve, gap_chart
from boundbench.report.convergence.evidence import Evidence
from boundbench.report.document import (
    Block,
    Code,
    Details,
    Figure,
    Math,
    Paragraph,
    Section,
    Table,
    fold_rest,
)
from boundbench.report.rows import grouped, where
from boundbench.report.verdicts import nearest
from boundbench.report.words import counted, shortened

MOST_ROWS, MOST_FIGURES = 12, 24


def section(evidence: Evidence) -> Section:
    alarms = where(evidence.tables["verdicts"], alarming=True)
    if not alarms:
        return Section("What failed", [])
    rows = []
    for group in grouped(alarms, "stem", "claim", "standing").values():
        row = nearest(group)
        cells = [row[key] for key in ("subject", "claim", "standing")]
        rows.append(
            [*cells, len(group), row["measured"], row["bound"], shortened(row["note"] or "", 400)]
        )
    columns = ["Subject", "Claim", "Verdict", "Times", "Measured", "Bound", "Note"]
    caption = "Failures. One that recurs over the horizons is given where it is worst."
    rest = Table("Failures, continued.", columns, rows[MOST_ROWS:])
    figures = list(_figures(evidence))
    cut = f" Of {len(figures):,} refuted curves, the first {MOST_FIGURES} are drawn."
    return Section(
        "What failed",
        [
            Paragraph(
                f"The study fails because of {counted(len(alarms), 'verdict')}.",
                cut if len(figures) > MOST_FIGURES else None,
            ),
            Table(caption, columns, rows[:MOST_ROWS]),
            Details("More failures", [rest]),
            *fold_rest("More refuted claims", figures[:MOST_FIGURES], 4),
        ],
    )


def _figures(evidence: Evidence) -> Iterator[Block]:
    for curves in evidence.curves.values():
        for curve in curves:
            if refuted := where(evidence.bound_verdicts(curve), standing="refuted"):
                yield _figure(curve, refuted, evidence.online)


def _figure(curve: Curve, refuted: list[Row], online: set[str]) -> Figure:
    chart = gap_chart([curve], online)
    failed = {row["steps"] for row in refuted}
    at = [place for place, steps in enumerate(curve.steps) if steps in failed]
    gaps = chart.series[0].y
    crosses = Series("refuted", [curve.steps[i] for i in at], [gaps[i] for i in at], "crosses")
    worst = nearest(refuted)
    return Figure(
        f"refuted-{worst['stem']}",
        replace(chart, series=[*chart.series, crosses]),
        [
            ["The claim of ", Code(curve.label), " on ", Code(curve["problem"]), " is refuted at "],
            [f"{len(failed)} of {counted(len(curve.steps), 'horizon')}, first at ", Math("T")],
            [" = ", min(failed), ". The ratio is worst at ", Math("T"), " = ", worst["steps"]],
            [", with ", worst["measured"], " against a bound of ", worst["bound"], "."],
        ],
        [row["subject"] for row in refuted],
    )
