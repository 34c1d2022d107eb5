"""Picking and grouping the rows of a table."""

from collections.abc import Iterable
from typing import Any

from boundbench.experiments.tables import Row
from boundbench.results import grouping


def where(rows: Iterable[Row], **cells: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == cells[key] for key in cells)]


def grouped(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    """By one cell, or by a tuple of several, in order of first appearance."""
    groups = grouping.grouped(rows, *keys)
    return {key if len(keys) > 1 else key[0]: group for key, group in groups.items()}


def column(rows: Iterable[Row], key: str) -> list[Any]:
    return [row[key] for row in rows]
