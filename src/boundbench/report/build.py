"""From a study's results to report.html, report.pdf, verdicts.tex and figures/."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from boundbench.report.answer import STANDINGS, answer
from boundbench.report.document import Block, Chapter, Document, Section
from boundbench.report.html import data_tables, render
from boundbench.report.latex import latex
from boundbench.report.layout import Layout
from boundbench.report.setting import appendix, dataset_table
from boundbench.report.typeset import Typesetter
from boundbench.report.verdicts import condensed, failure_section, verdict_section
from boundbench.report.words import counted, listed
from boundbench.results.records import DatasetRow, Tables
from boundbench.results.verdicts import alarms_first


def compose(tables: Tables, provenance: Mapping[str, Any], chapters: Sequence[Chapter]) -> Document:
    verdicts = alarms_first(tables)
    counts = sum((Counter(each.counts) for each in chapters), Counter[str]())
    subjects = listed((counted(count, noun) for noun, count in counts.items()), 9)
    numeric = {name for each in chapters for name in each.regressed}
    numeric -= {name for each in chapters for name in each.classified}
    setting = [block for each in chapters for block in each.setting]
    data = [*setting, dataset_table(tables[DatasetRow], numeric)]
    return Document(
        provenance.get("title") or provenance.get("name", "Study"),
        f"A boundbench report on {subjects}" if subjects else "A boundbench report",
        answer(verdicts, chapters),
        [
            failure_section(verdicts, [figure for each in chapters for figure in each.refutations]),
            Section("Problems and data" if setting else "Data", data),
            *(section for each in chapters for section in each.sections),
            verdict_section(verdicts),
            appendix(provenance),
        ],
        pages=5 if counts.total() - counts["solver"] <= 1 else 15,
    )


def page_one(title: str, footer: str, tables: Tables, chapters: Sequence[Chapter]) -> str:
    return fragment(answer(alarms_first(tables), chapters), title, footer)


def fragment(blocks: Sequence[Block], title: str = "", footer: str = "") -> str:
    """As HTML for a notebook."""
    layout = Layout(Document(title, footer, blocks, []))
    formulas = Typesetter("").formulas(layout.formulas) if layout.formulas else {}
    return render("notebook.html", tree=layout.tree, formulas=formulas)


def publish(
    tables: Tables,
    provenance: Mapping[str, Any],
    chapters: Sequence[Chapter],
    reports: Path,
    results: str = ".",
) -> None:
    """`results` is the way from the report to the folder of its tables."""
    document, verdicts = compose(tables, provenance, chapters), alarms_first(tables)
    layout = Layout(document)
    typesetter = Typesetter(json.dumps(layout.tree, ensure_ascii=False))
    downloads = {
        name: {"pdf": typesetter.figure(plate.svg), "csv": plate.figure.chart.as_csv().encode()}
        for name, plate in layout.plates.items()
    }
    tex = latex(condensed(verdicts))
    page = render(
        "report.html",
        tree=layout.tree,
        formulas=typesetter.formulas(layout.formulas),
        plates=layout.plates,
        downloads=downloads,
        verdicts=verdicts,
        standings=STANDINGS,
        link=layout.link,
        latex=tex,
        results=results,
        data_tables=data_tables(),
    )
    (reports / "figures").mkdir(parents=True, exist_ok=True)
    for name, files in downloads.items():
        for kind, content in (files | {"svg": layout.plates[name].svg.encode()}).items():
            (reports / "figures" / f"{name}.{kind}").write_bytes(content)
    (reports / "verdicts.tex").write_bytes(tex.encode())
    (reports / "report.pdf").write_bytes(typesetter.report(layout.tree, document.pages))
    (reports / "report.html").write_bytes(page.encode())
