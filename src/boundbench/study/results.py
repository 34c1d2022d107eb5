"""A finished study: its report, and `bb.Results`."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from boundbench.errors import InputError
from boundbench.experiments import kinds
from boundbench.report.answer import tally
from boundbench.report.build import compose, page_one, publish
from boundbench.report.document import Chapter
from boundbench.report.drawing import Drawing
from boundbench.report.gallery import Gallery
from boundbench.results.records import Tables
from boundbench.results.tables import PROVENANCE, read_provenance, read_tables
from boundbench.results.verdicts import VerdictRow

if TYPE_CHECKING:
    from pandas import DataFrame


class Results:
    """What a study stored. Each table is a pandas frame, such as `.verdicts`.

    Args:
        folder: Such as results/default.
    """

    def __init__(self, folder: str | Path) -> None:
        if not Path(str(folder), PROVENANCE).is_file():
            raise InputError(f"{folder} has no {PROVENANCE}; give a folder such as results/default")
        self.provenance = read_provenance(Path(folder))
        self._tables = read_tables(Path(folder))

    @cached_property
    def figures(self) -> Mapping[str, Drawing]:
        """The report's figures as Matplotlib's, under the names of their files."""
        tables = self._records()
        return Gallery(compose(tables, self.provenance, _chapters(tables)))

    def __getattr__(self, table: str) -> DataFrame:
        if table.startswith("_") or table not in self._tables:
            raise AttributeError(f"these results have no table {table!r}; dir() lists them")
        from pandas import DataFrame

        return DataFrame(self._tables[table])

    def __dir__(self) -> list[str]:
        return ["figures", "provenance", *self._tables]

    def __repr__(self) -> str:
        counts = tally(self._records()[VerdictRow])
        return f"{self.provenance['name']}: {counts}\n{self._contents()}"

    def _contents(self) -> str:
        return "Tables: " + ", ".join(name for name, rows in self._tables.items() if rows)

    def _repr_html_(self) -> str:
        tables, title = self._records(), self.provenance["title"] or self.provenance["name"]
        return page_one(title, self._contents(), tables, _chapters(tables))

    def _records(self) -> Tables:
        """The stored verdicts stand. Columns that their release lacked come from judging again."""
        stored = self._tables[VerdictRow.table]
        if stored and VerdictRow.columns.keys() - stored[0].keys():
            judged = kinds.judge(kinds.parse([self._tables]), self.provenance["false_alarm"])
            fresh = {(row["claim"], row["subject"]): row for row in judged.stored()["verdicts"]}
            stored = [fresh.get((row["claim"], row["subject"]), {}) | row for row in stored]
        return kinds.parse([self._tables | {VerdictRow.table: stored}])


def _chapters(tables: Tables) -> list[Chapter]:
    return [each.chapter(tables) for each in kinds.modules("report")]


def build_report(results: Path, reports: Path, home: Path | None = None) -> None:
    """`home` is where the report will be read, if it is moved there from `reports`."""
    study = Results(results)
    tables, way = study._records(), Path(os.path.relpath(results, home or reports))
    publish(tables, study.provenance, _chapters(tables), reports, way.as_posix())
