"""The verdicts: the failures, those left open, and all of them."""

import math
from collections.abc import Sequence

from boundbench.claims.verdict import TOLERANCE
from boundbench.report import document as doc
from boundbench.report.answer import tally
from boundbench.report.document import Figure, Paragraph, Section, Table
from boundbench.report.words import counted, joined, shortened
from boundbench.results.records import grouped, where
from boundbench.results.verdicts import VerdictRow, closeness

MOST_FIGURES = 24


def failure_section(verdicts: list[VerdictRow], figures: Sequence[Figure]) -> Section:
    if not (alarms := where(verdicts, alarming=True)):
        return Section("What failed", [])
    names = joined(doc.Code(shortened(stem, 60)) for stem in grouped(alarms, "stem"))
    text = [f"{counted(len(alarms), 'check')} failed, for ", names, "."]
    if len(figures) > MOST_FIGURES:
        text.append(f" Of {len(figures):,} refuted curves, the first {MOST_FIGURES} are drawn.")
    blocks: list[doc.Block] = [
        Paragraph(text),
        *doc.fold_rest("More refuted claims", figures[:MOST_FIGURES], 4),
        doc.fold_long("Every failure", _reasons("Failures", alarms)),
    ]
    return Section("What failed", blocks)


def verdict_section(verdicts: list[VerdictRow]) -> Section:
    if not verdicts:
        return Section("Every check", [])
    unsettled = [row for row in verdicts if row.standing in ("inconclusive", "premise failed")]
    text = Paragraph(
        f"Of {counted(len(where(verdicts, control=False)), 'check')}, controls aside: ",
        [tally(verdicts), ". A measurement may exceed its bound by a relative ", TOLERANCE],
        [", for rounding. They are all in ", doc.File("verdicts.csv"), "."],
    )
    table = _reasons("Checks that were undecided, or not tested", unsettled)
    return Section(
        "Every check", [text, doc.Details("Those left open", [table]), doc.VerdictTable()]
    )


def _reasons(title: str, verdicts: list[VerdictRow]) -> Table:
    rows: list[list[doc.Text]] = []
    for group in grouped(verdicts, "stem", "claim", "standing").values():
        row = max(group, key=closeness)
        numbers = len(group), row.measured, row.bound
        rows.append([row.subject, row.claim, row.standing, *numbers, shortened(row.remark, 400)])
    columns = ["Subject", "Claim", "Verdict", "Checks", "Measured", "Bound", "Why"]
    caption = f"{title}. One that recurs with the number of steps is given where it is worst."
    return Table(
        caption, columns, rows, shows=[row for row in verdicts if math.isnan(row.measured)]
    )


def condensed(verdicts: list[VerdictRow]) -> Table:
    rows = []
    for (stem, claim, *_), group in grouped(verdicts, "stem", "claim", "verdict", "fault").items():
        row = max(group, key=closeness)
        rows.append([stem, claim, len(group), row.measured, row.bound, row.ratio, row.standing])
    return Table(
        "Verdicts. Horizons with the same outcome share a row, which gives the one with the "
        "greatest ratio, passing over vacuous ones where it can.",
        ["Subject", "Claim", "Checks", "Measured", "Bound", "Ratio", "Verdict"],
        rows,
    )
