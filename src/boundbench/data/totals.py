"""Find the rows of totals and subtotals that a spreadsheet leaves among its data."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boundbench.data.cells import Cells
from boundbench.problems.inputs import Indices, Vector

SHEET_ROWS = 2**20  # the most that a spreadsheet holds
_LABEL = (
    r"(?i)(^|\PL)((sub)?tota(l|al|le|ls)|(zwischen)?summe|gesamt\pL*|ergebnis|итого)(\PL|$)"
    r"|[合小总][計计]|^\W*(all|sum|suma|somme|soma|average|avg|mean|mittelwert|moyenne)\W*$"
)
_MOST_TRIED = 40
_CLOSING_ROWS = 3  # such as a total, a mean and a count


def labels(texts: Sequence[Cells], rows: int) -> NDArray[np.bool_]:
    """Two rows: which have a word such as "Total" in one of these columns, and which a blank."""
    found = np.zeros((2, rows), bool)
    for cells in (cells for cells in texts if pa.types.is_string(cells.type)):
        coded = cells.fill_null("").dictionary_encode()
        for marks, pattern in zip(found, (_LABEL, r"^\s*$"), strict=True):
            matched = pc.match_substring_regex(coded.dictionary, pattern)
            marks |= matched.to_numpy(zero_copy_only=False)[coded.indices.to_numpy()]
    return found


def rows_of_totals(parts: Sequence[Vector], named: Indices, gappy: Indices) -> list[int]:
    """Some rows that sum others, if any. `parts` lie side by side.

    The suspects are those `named` like totals, those with gaps, the last and the first. Any one may
    be a sum by chance, so half of a kind must be.
    """
    count = len(parts[0])
    for suspects in (named, gappy, np.array([count - 1]), np.array([0])):
        if 0 < suspects.size <= 2 * count / 3:
            tried = dict(_tried(parts, suspects, suspects is named))
            if (found := [row for row in tried if tried[row]]) and 2 * len(found) >= len(tried):
                return found
    return []


def _tried(parts: Sequence[Vector], suspects: Indices, named: bool) -> Iterator[tuple[int, bool]]:
    """Whether each sums the rows up to the next suspect, on either side, or all other rows."""
    count = len(parts[0])
    edges, others = [-1, *suspects[: _MOST_TRIED + 1], count], np.delete(np.arange(count), suspects)
    for before, row, after in zip(edges, edges[1 : _MOST_TRIED + 1], edges[2:], strict=False):
        groups = [np.arange(before + 1, row), np.arange(row + 1, after)]
        if groups[0].size == groups[1].size == 1:  # a total of one row shows nothing
            continue
        found = any(_sums(parts, row, group, named) for group in (*groups, others))
        closing = named and suspects.size <= _CLOSING_ROWS and row >= count - _CLOSING_ROWS
        yield int(row), found or (closing and _averages(parts, row, others))


def _sums(parts: Sequence[Vector], row: int, group: Indices, named: bool) -> bool:
    """Whether a third of the row's numbers are sums. A row that is not named needs more proof."""
    totals = _rows(parts, row)
    present, sizes = np.count_nonzero(np.nan_to_num(totals)), np.abs(totals)
    needed = max(present / 3, 1 if named or np.sum(~np.isnan(totals)) < 2 else 2)
    if np.sum(_largest(_rows(parts, group[:200])) < sizes) < needed:  # spares a full pass
        return False
    terms = np.nan_to_num(_rows(parts, group))
    # A sheet is saved with the digits that it shows.
    close = np.abs(terms.sum(axis=0) - totals) <= (0.05 if named else 0.005) * sizes
    close &= np.count_nonzero(terms, axis=0) >= (2 if named else 4)
    close &= (largest := _largest(terms)) < 0.99 * sizes  # no repeat of one outlier
    if not named:  # nor 1, 2, 4, 8, …
        close &= ~np.isclose(2 * largest, sizes, rtol=0.005, atol=0)
    return bool(close.sum() >= needed)


def _averages(parts: Sequence[Vector], row: int, group: Indices) -> bool:
    means, terms = _rows(parts, row), np.ma.masked_invalid(_rows(parts, group))
    close = np.abs(terms.mean(axis=0) - means) <= terms.std(axis=0) / 10
    return group.size >= 4 and 3 * close.filled(False).sum() > 2 * np.sum(~np.isnan(means))


def _largest(terms: Vector) -> Vector:
    return np.abs(np.nan_to_num(terms)).max(axis=0, initial=0)


def _rows(parts: Sequence[Vector], rows: Indices | int) -> Vector:
    return np.hstack([part[rows] for part in parts])
