"""The report's figures and first page from Python: `bb.plot` and `bb.Results`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundbench.errors import InputError
from boundbench.experiments.tables import Row
from boundbench.report.answer import answer, tally
from boundbench.report.convergence.curves import curves, gap_chart
from boundbench.report.document import Document
from boundbench.report.drawing import Drawing, draw, solver_looks
from boundbench.report.html import render
from boundbench.report.layout import Layout
from boundbench.report.verdicts import annotated
from boundbench.results.tables import PROVENANCE, read_provenance, read_tables

if TYPE_CHECKING:
    from pandas import DataFrame

    from boundbench.reference.reference import Reference
    from boundbench.solvers.run import Run


def plot(
    runs: "Run | Sequence[Run]", reference: "Reference | Sequence[Reference] | None" = None
) -> Drawing:
    """Gap against horizon, with the bound, for runs on one problem. Returns a Matplotlib figure.

    Runs that differ only in their seeds make a band. Online runs need a reference for each
    horizon; with no reference, each is certified here.
    """
    from boundbench.api.judge import judge
    from boundbench.reference.certify import certify
    from boundbench.solvers.run import Run

    runs = _as_list(runs)
    if not (runs and all(isinstance(run, Run) for run in runs)):
        raise InputError("plot takes what solve returns, or a list of such runs")
    if len({run.problem.key for run in runs}) > 1:
        raise InputError("plot shows one problem; plot each problem's runs on their own")
    if reference is None:
        reference = [certify(runs[0].problem, rounds) for rounds in {run.rounds for run in runs}]
    given = _as_list(reference)
    rows = []
    for run in runs:
        fitting = (one for one in given if getattr(one, "rounds", None) == run.rounds)
        own: Any = next(fitting, next(iter(given), None))
        verdict = judge(run, own)  # refuses a reference that does not match
        if verdict.fault:
            raise InputError(f"{verdict.subject} has no gap to plot: {verdict.note}")
        rows.append(_row(run, own))
    chart = gap_chart(curves(rows), {run.solver for run in runs if run.rounds})
    return draw(chart, solver_looks([chart]))


def _as_list(things: object) -> list:
    return list(things) if isinstance(things, Sequence) else [things]


def _row(run: "Run", reference: "Reference") -> Row:
    return {
        **{key: getattr(run, key) for key in ("solver", "steps", "step_scale", "bound")},
        "problem": "",
        "control": False,
        "params": ", ".join(f"{key}={value}" for key, value in run.params.items()),
        "gap": run.value - reference.lower,
        "lower": reference.lower,
        "upper": reference.upper,
    }


class Results:
    """What a study stored in results/NAME. Each table is a pandas frame, such as `.verdicts`."""

    def __init__(self, folder: str | Path) -> None:
        if not Path(folder, PROVENANCE).is_file():
            raise InputError(f"{folder} has no {PROVENANCE}; give a folder such as results/default")
        self.provenance = read_provenance(Path(folder))
        self._tables = read_tables(Path(folder))

    def __getattr__(self, table: str) -> "DataFrame":
        if table.startswith("_") or table not in self._tables:
            raise AttributeError(f"these results have no table {table!r}; dir() lists them")
        from pandas import DataFrame

        return DataFrame(self._tables[table])

    def __dir__(self) -> list[str]:
        return ["provenance", *self._tables]

    def __repr__(self) -> str:
        counts = tally(self._tables["verdicts"])
        return f"{self.provenance['name']}: {counts}\n{self._contents()}"

    def _contents(self) -> str:
        return "Tables: " + ", ".join(name for name, rows in self._tables.items() if rows)

    def _repr_html_(self) -> str:
        first = answer(annotated(self._tables))
        title = self.provenance["title"] or self.provenance["name"]
        layout = Layout(Document(title, self._contents(), first, [], []))
        return render("notebook.html", tree=layout.tree, formulas={}, downloads={})
