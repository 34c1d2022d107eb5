"""The CSV tables of a study: their columns, their order, and how cells are written and read."""

import csv
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from boundbench.experiments.tables import Row, Tables

PROVENANCE = "provenance.json"

# Always written, even with no rows, and with these columns first.
PROMISED = {
    "problems": "problem data loss penalty lam domain radius start_value constraint_active",
    "references": "problem rounds lower upper method",
    "convergence": "problem solver params steps step_scale repeat control value gap bound D G "
    "gradient_calls train_error test_error",
    "boosting": "experiment round weighted_error train_error bound",
    "generalization": "experiment size repeat train_error test_error bound",
    "verdicts": "claim subject measured bound verdict vacuous control",
    "datasets": "data source sha256 rows features",
    "timings": "stage subject seconds",
}

# Shards and sweeps share these tables, so their rows are sorted, and a repeated row is kept once.
_SORT_KEYS = {
    "references": "problem variant rounds",
    "sweeps": "problem solver params",
    "convergence": "problem solver params control step_scale steps repeat",
    "slack": "problem solver steps stage",
    "tuning": "problem solver params",
}

# A spreadsheet would run a cell that starts like this, so it gets an apostrophe in front.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def merge(parts: Iterable[Tables]) -> Tables:
    tables: Tables = {name: [] for name in PROMISED}
    for part in parts:
        for name, rows in part.items():
            if rows:  # or the file would have no header, which readers of CSV refuse
                tables.setdefault(name, []).extend(rows)
    for name in _SORT_KEYS.keys() & tables.keys():
        keys = _SORT_KEYS[name].split()
        distinct = {repr(sorted(row.items())): row for row in tables[name]}.values()
        tables[name] = sorted(
            distinct, key=lambda row: [(row.get(key) is not None, row.get(key)) for key in keys]
        )
    return tables


def guard(cell: Any) -> Any:
    """The cell as it goes into a CSV file, where text stays text."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_GUARDED) else cell


def lines(name: str, rows: list[Row]) -> Iterator[list[str]]:
    """The header, then each row, as the file holds them."""
    columns = dict.fromkeys(PROMISED.get(name, "").split())
    for row in rows:
        columns.update(row)
    yield list(columns)
    for row in rows:
        yield ["" if (cell := row.get(key)) is None else str(guard(cell)) for key in columns]


def write_tables(tables: Tables, folder: Path) -> None:
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines(name, rows))


def text_columns(tables: Tables) -> dict[str, list[str]]:
    """For each table, the columns that hold only text, so that a name like 1e3 is read as one."""
    found = {}
    for name, rows in sorted(tables.items()):
        kinds = {(key, type(cell)) for row in rows for key, cell in row.items() if cell is not None}
        others = {key for key, kind in kinds if kind is not str}
        found[name] = sorted({key for key, _ in kinds} - others)
    return found


def read_lines(path: Path) -> Iterator[list[str]]:
    csv.field_size_limit(2**30)
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.reader(file)


def read_table(path: Path, text: Collection[str] = ()) -> list[Row]:
    """An empty cell is None. Outside the `text` columns, numbers and truth values are parsed."""
    rows = read_lines(path)
    header = next(rows, [])
    return [
        {key: _parsed(cell, key in text) for key, cell in zip(header, row, strict=True)}
        for row in rows
    ]


def read_provenance(folder: Path) -> dict[str, Any]:
    return json.loads((folder / PROVENANCE).read_text(encoding="utf-8"))


def read_tables(folder: Path) -> Tables:
    """Every table of a study's results."""
    listed = read_provenance(folder)["tables"]
    return {name: read_table(folder / f"{name}.csv", text) for name, text in listed.items()}


def _parsed(cell: str, is_text: bool) -> Any:
    if not cell:
        return None
    if not is_text:
        if cell in ("True", "False"):
            return cell == "True"
        try:
            return int(cell) if cell.lstrip("-").isdigit() else float(cell)
        except ValueError:
            pass
    return cell.removeprefix("'")
