"""Picking and grouping the rows of a table."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from boundbench.experiments.tables import Row


def where(rows: Iterable[Row], **cells: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == cells[key] for key in cells)]


def grouped(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    """By one cell, or by a tuple of several, in order of first appearance."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys)].append(row)
    return dict(groups)


def column(rows: Iterable[Row], key: str) -> list[Any]:
    return [row[key] for row in rows]
