"""From a study's results to report.html, report.pdf, verdicts.tex and figures/."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from boundbench.experiments.tables import Tables
from boundbench.report import verdicts
from boundbench.report.answer import answer
from boundbench.report.closing import appendix, verdict_section
from boundbench.report.convergence import section as convergence
from boundbench.report.demonstrations import section as demonstrations
from boundbench.report.document import Document
from boundbench.report.html import render
from boundbench.report.latex import latex
from boundbench.report.layout import Layout, anchor
from boundbench.report.learning import section as learning
from boundbench.report.typeset import Typesetter
from boundbench.report.words import counted, listed
from boundbench.results.tables import read_provenance, read_tables

PARTS = (convergence, learning, demonstrations)
_COUNTED = (
    ("datasets", "data", "dataset"),
    ("problems", "problem", "problem"),
    ("sweeps", "solver", "solver"),
    ("boosting_runs", "entry", "boosting experiment"),
)


def build(results: Path, reports: Path) -> None:
    publish(read_tables(results), read_provenance(results), reports)


def compose(tables: Tables, provenance: Mapping[str, Any]) -> Document:
    """The tables' verdicts must be annotated."""
    counts = [
        counted(len({row[key] for row in tables[table]}), noun)
        for table, key, noun in _COUNTED
        if tables.get(table)
    ]
    return Document(
        provenance.get("title") or provenance.get("name", "Study"),
        "A boundbench report" + f" on {listed(counts)}" * bool(counts),
        answer(tables),
        [
            *(s for part in PARTS for s in part.sections(tables)),
            verdict_section(tables["verdicts"]),
        ],
        appendix(provenance),
    )


def publish(tables: Tables, provenance: Mapping[str, Any], reports: Path) -> None:
    tables = verdicts.annotated(tables)
    layout = Layout(compose(tables, provenance))
    typesetter = Typesetter(json.dumps(layout.tree, ensure_ascii=False))
    downloads = {
        plate.name: {
            "svg": plate.svg.encode(),
            "pdf": typesetter.figure(plate.svg),
            "csv": plate.figure.chart.as_csv().encode(),
        }
        for plate in layout.plates.values()
    }
    anchors = {
        name: anchor(plate.label)
        for plate in reversed(layout.plates.values())
        for name in plate.figure.shows
    }
    tex = latex(verdicts.condensed(tables["verdicts"]))
    page = render(
        "report.html",
        tree=layout.tree,
        formulas=typesetter.formulas(layout.formulas),
        downloads=downloads,
        verdicts=verdicts.linked(tables["verdicts"], anchors),
        latex=tex,
    )
    _write_figures(reports / "figures", downloads)
    (reports / "verdicts.tex").write_bytes(tex.encode())
    (reports / "report.pdf").write_bytes(typesetter.report(layout.tree))
    (reports / "report.html").write_bytes(page.encode())


def _write_figures(folder: Path, downloads: Mapping[str, Mapping[str, bytes]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, files in downloads.items():
        for kind, content in files.items():
            (folder / f"{name}.{kind}").write_bytes(content)
