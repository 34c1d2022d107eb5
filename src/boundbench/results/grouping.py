"""Group the rows of a table."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from boundbench.experiments.tables import Row


def grouped(rows: Iterable[Row], *columns: str) -> dict[tuple[Any, ...], list[Row]]:
    """In order of first appearance. An empty text is an empty cell, as it is in a CSV file."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(None if row[column] == "" else row[column] for column in columns)].append(row)
    return groups
