"""Find the rows of totals and subtotals that a spreadsheet leaves among its data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boundbench.problems.inputs import Vector

_ROUNDING = 1e-3  # a sheet is saved with the digits that it shows
_LEVELS = 3  # of totals that may follow the last group
_CONCLUSIVE = 8  # sums in a row, which even small whole numbers do not give by chance


def rows_of_totals(parts: Sequence[Vector]) -> list[int]:
    """Some rows that sum a group above or below them, if any. `parts` lie side by side."""
    count = len(parts[0])
    for trimmed in range(min(_LEVELS, count)):
        kept = [part[: count - trimmed] for part in parts]
        if found := _from_the_end(kept, alone=not trimmed):
            return found[::-1]
        if found := _from_the_end([part[::-1] for part in kept], alone=not trimmed):
            return [count - trimmed - 1 - row for row in found]
    return []


def _from_the_end(parts: Sequence[Vector], alone: bool) -> list[int]:
    """Walk up from group to group. A third of the columns must sum in every one.

    With `alone`, one total of all the rows is enough.
    """
    rows, row = list[int](), len(parts[0]) - 1
    agree = ~np.isnan(_rows(parts, row, row + 1)[0])
    present, sums, values = int(agree.sum()), np.zeros(agree.size, int), set()
    while row > 0 and (group := _group_above(parts, row, present)):
        size, equal, terms = group
        agree, sums = agree & equal, sums + (terms >= 2)
        if 3 * np.sum(agree) < present:
            break
        rows.append(row)
        values.add(_rows(parts, row, row + 1)[:, agree].sum())  # levels 1, 2, 3 repeat one value
        row -= size + 1
        if len(rows) == 1:
            if alone and row < 0 and 3 * np.sum(terms >= 4) >= present:
                return rows
        elif len(values) > 1 and 3 * np.sum(proved := agree & (sums >= 2)) >= present:
            whole = row < 0 and len(parts[0]) >= 10
            if whole or np.sum(proved * sums) >= _CONCLUSIVE:
                return rows
    return []


def _group_above(
    parts: Sequence[Vector], row: int, present: int
) -> tuple[int, NDArray[np.bool_], NDArray[np.intp]] | None:
    """Its size, the columns that it sums to this row, and how many terms make each sum.

    Terms count only where each is smaller than the total, so ordinary rows end the search at once.
    """
    (totals,), window = _rows(parts, row, row + 1), 4
    while True:
        above = np.nan_to_num(_rows(parts, max(row - window, 0), row)[::-1])
        smaller = np.maximum.accumulate(np.abs(above)) < 0.99 * np.abs(totals)
        if window >= row or 3 * np.sum(smaller[-1]) < present:
            break
        window *= 8
    misses = np.abs(above.cumsum(axis=0) - totals)
    equal = misses <= _ROUNDING * np.abs(totals)
    terms = (equal & smaller) * (above != 0).cumsum(axis=0)
    votes = np.count_nonzero(terms, axis=1)
    if 3 * votes.max() < max(present, 1):
        return (1, equal[0], terms[0]) if 3 * np.sum(equal[0]) >= present > 0 else None
    # The most columns, then the nearest sums, then the most rows, since zeros add nothing.
    order = np.lexsort((-np.where(terms, misses, 0).sum(axis=1), votes))
    return int(order[-1]) + 1, equal[order[-1]], terms[order[-1]]


def _rows(parts: Sequence[Vector], start: int, stop: int) -> Vector:
    return np.hstack([part[start:stop] for part in parts])
