"""From a table's columns to a dataset: convert cells, fill gaps and encode categories."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boundbench.data.cells import MISSING, Cells, is_text, respellings, to_categories, to_numbers
from boundbench.data.columns import Columns, Roles
from boundbench.data.dataset import Dataset, held_out
from boundbench.data.limits import check_memory, check_size
from boundbench.data.spec import DatasetSpec
from boundbench.data.totals import SHEET_ROWS, labels, rows_of_totals
from boundbench.errors import InputError
from boundbench.problems.inputs import Matrix, Vector

Symbols = defaultdict[str, set[str]]  # of each column, by its title; "" for a plain number

_NUMBER_CURE = (
    "Mend the cell, or set `decimal:`, `thousands:` or `symbols:` to how numbers are written. A "
    "column that is not meant to hold numbers goes under `drop:` or `categorical:`"
)
MOST_DENSE_CATEGORIES = 1000


@dataclass
class Table:
    """One file's rows, with the gaps still in them."""

    numbers: Vector  # rows × numeric columns, NaN where missing
    categories: list[tuple[list[str], NDArray[np.intp]]]  # values, and each row's index into them
    y: NDArray[Any]
    incomplete: NDArray[np.bool_]  # the rows with a missing cell


def read_table(columns: Columns, roles: Roles, spec: DatasetSpec, symbols: Symbols) -> Table:
    # A bytearray grows in place, where joining a list of batches would need twice the memory.
    numbers, lines = bytearray(), bytearray()
    kept: dict[int, list[Cells]] = {column: [] for column in (*roles.categorical, roles.target)}
    marks, others = [], sorted({*range(len(columns.names))} - {*roles.numeric})
    for batch_lines, cells in columns.batches(roles.numeric):
        if len(lines) // 8 < SHEET_ROWS:
            marks.append(labels([cells[column] for column in others], len(batch_lines)))
        rows = _Rows(columns, np.asarray(batch_lines, dtype=np.int64), spec, symbols)
        block = rows.numbers({column: cells[column] for column in roles.numeric})
        rows.check_gaps(roles.numeric, np.isnan(block))
        numbers += np.ascontiguousarray(block).data
        lines += rows.lines.data
        check_size(len(lines) // 8, len(roles.numeric), len(numbers) // 8)
        for column, chunks in kept.items():
            chunks.append(cells[column])
    if not lines:
        raise InputError("the file has no rows")
    rows = _Rows(columns, np.frombuffer(lines, np.int64), spec, symbols)
    matrix = np.frombuffer(numbers).reshape(len(rows.lines), len(roles.numeric))
    y, unlabelled = rows.target(roles, pa.concat_arrays(kept.pop(roles.target)))
    categories = [to_categories(pa.chunked_array(chunks), spec.merge) for chunks in kept.values()]
    incomplete = np.isnan(matrix.sum(axis=1)) | unlabelled
    for column, (values, codes) in zip(kept, categories, strict=True):
        absent = np.isin(values, MISSING)[codes]
        rows.check_gaps([column], absent[:, None])
        incomplete |= absent
    numeric = [matrix, y[:, None]] if y.dtype.kind == "f" else [matrix]
    named, blank = np.hstack(marks)
    gappy = blank | incomplete[: blank.size]
    totals = rows_of_totals(numeric, np.flatnonzero(named), np.flatnonzero(gappy))
    if totals := [row for row in totals if not (spec.missing == "drop" and incomplete[row])]:
        raise InputError(
            f"{columns.unit} {rows.lines[totals[0]]} holds the sums or means of other rows. Delete "
            "every row of totals and subtotals; if it is data, rename it or move it"
        )
    return Table(matrix, categories, y, incomplete)


@dataclass(frozen=True)
class _Rows:
    """Converts the cells of some rows, and knows where each stands in the file."""

    columns: Columns
    lines: NDArray[np.int64]
    spec: DatasetSpec
    symbols: Symbols

    def place(self, group: Sequence[int], index: int) -> str:
        """Of a cell, when the columns of this group are laid end to end."""
        column, row = divmod(index, len(self.lines))
        return f"{self.columns.unit} {self.lines[row]}, {self.columns.title(group[column])}"

    def numbers(self, cells: dict[int, Cells]) -> Vector:
        """Columns of one type are converted in one call, which wide tables need."""
        order, types = list(cells), defaultdict(list)
        for position, column in enumerate(order):
            types[cells[column].type].append(position)
        if len(types) == 1:
            return self._convert(order, cells).T
        by_column = np.empty((len(order), len(self.lines)))
        for positions in types.values():
            by_column[positions] = self._convert([order[at] for at in positions], cells)
        return by_column.T

    def _convert(self, group: list[int], cells: dict[int, Cells]) -> Vector:
        def cure(index: int) -> str:
            if not is_text(cells[group[index // len(self.lines)]], self.spec):
                return _NUMBER_CURE
            keys = [self.columns.key(at) for at in group if is_text(cells[at], self.spec)]
            return (
                f"For text, set `categorical: {keys}` to get a 0/1 feature for each value, or "
                f"`drop: {keys}`"
            )

        joined = pa.concat_arrays([cells[column] for column in group])
        values = to_numbers(joined, self.spec, lambda index: self.place(group, index), cure)
        if self.spec.symbols:
            self._check_units(group, joined, np.abs(values) > 0)
        return values.reshape(len(group), -1)

    def _check_units(self, group: list[int], joined: Cells, plain: NDArray[np.bool_]) -> None:
        for symbol in sorted([*(self.spec.symbols or []), ""], key=len, reverse=True):
            written = pc.match_substring(joined.cast("string").fill_null(""), symbol)
            marked = plain & written.to_numpy(zero_copy_only=False)
            plain &= ~marked
            for at in np.flatnonzero(marked.reshape(len(group), -1).any(axis=1)):
                (seen := self.symbols[self.columns.title(group[at])]).add(symbol)
                if len(seen - {""}) > 1 or {"", "%"} <= seen:
                    kinds = " and ".join(mark or "plain numbers" for mark in sorted(seen))
                    raise InputError(f"{self.columns.title(group[at])} mixes {kinds}; use one unit")

    def target(self, roles: Roles, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Numbers or text labels, and which are missing."""
        if self.spec.merge and pa.types.is_string(cells.type):
            values, codes = to_categories(cells, self.spec.merge)
            cells = pa.array(values).take(codes)
        if is_text(cells, self.spec) or (roles.text_target and pa.types.is_string(cells.type)):
            values, codes = to_categories(cells, {})
            y, absent = np.array(values)[codes], np.isin(values, MISSING)[codes]
        else:
            absent = np.isnan(y := self.numbers({roles.target: cells})[:, 0])
        if absent.any() and self.spec.missing != "drop":
            raise InputError(
                f"{self.place([roles.target], int(absent.argmax()))}: the target is missing, and "
                "cannot be filled in. Set `missing: drop` to leave such rows out"
            )
        return y, absent

    def check_gaps(self, group: list[int], absent: NDArray[np.bool_]) -> None:
        if self.spec.missing == "error" and absent.any():
            row, column = np.argwhere(absent)[0]
            raise InputError(
                f"{self.place([group[column]], row)}: the value is missing (blank, ?, NA "
                "or NaN). Set `missing: drop` to leave such rows out, or `missing: mean` to fill "
                "in the column's mean"
            )


def encode(
    tables: list[Table], columns: Columns, roles: Roles, spec: DatasetSpec, seed: int
) -> Dataset:
    """From the tables of the file and of any test file."""
    done = [f"dropped {columns.title(column)}" for column in roles.dropped]
    if spec.missing == "drop" and (lost := sum(int(table.incomplete.sum()) for table in tables)):
        tables = [_rows(table, ~table.incomplete) for table in tables]
        done.append(f"dropped {lost} rows with missing cells")
        if not all(len(table.y) for table in tables):
            raise InputError("`missing: drop` leaves no row; `drop:` the columns that are empty")
    if spec.test_fraction:
        test = held_out(len(tables[0].y), spec.test_fraction, seed)
        tables = [_rows(tables[0], ~test), _rows(tables[0], test)]
    if spec.missing == "mean" and (filled := _fill_means(tables, columns, roles)):
        done.append(f"filled {filled} missing cells with the training mean")
    for column, texts in zip([roles.target, *roles.categorical], spellings(tables), strict=True):
        if merge := respellings(texts):
            raise InputError(
                f"{columns.title(column)}: {merge[min(merge)]!r} and {min(merge)!r} differ only in "
                "letter case or a final . or .0. If they are one thing, set `merge: "
                f"{json.dumps(merge, ensure_ascii=False)}`; if not, let `merge:` rename one"
            )
    done += [f"read {old!r} as {new!r}" for old, new in spec.merge.items()]
    levels = []
    for position, column in enumerate(roles.categorical):
        values, codes = tables[0].categories[position]
        levels.append([values[code] for code in np.unique(codes)])
        done.append(f"encoded {columns.title(column)} as {len(levels[-1])} 0/1 features")
    parts: list[Any] = [part for table in tables for part in (_matrix(table, levels), table.y)]
    record = {"target": str(columns.key(roles.target)), "transformations": "; ".join(done)}
    return replace(Dataset(*parts), record=record)


def spellings(tables: list[Table]) -> list[list[str]]:
    """The text labels, then each categorical column's values. Those of training rows are first."""
    labels = [np.unique(table.y).tolist() for table in tables if table.y.dtype.kind == "U"]
    values = zip(*([values for values, _ in table.categories] for table in tables), strict=True)
    return [list(dict.fromkeys(chain(*parts))) for parts in (labels, *values)]


def _rows(table: Table, chosen: NDArray[np.bool_]) -> Table:
    categories = [(values, codes[chosen]) for values, codes in table.categories]
    return Table(table.numbers[chosen], categories, table.y[chosen], table.incomplete[chosen])


def _fill_means(tables: list[Table], columns: Columns, roles: Roles) -> int:
    gaps = [np.isnan(table.numbers) for table in tables]
    if (empty := gaps[0].all(axis=0)).any():
        title = columns.title(roles.numeric[empty.argmax()])
        raise InputError(f"{title} has no value in any training row; list it under `drop:`")
    means = tables[0].numbers.mean(axis=0, where=~gaps[0])
    # A long sum can leave the mean of a constant column off that constant.
    means = means.clip(np.nanmin(tables[0].numbers, axis=0), np.nanmax(tables[0].numbers, axis=0))
    for table, absent in zip(tables, gaps, strict=True):
        np.copyto(table.numbers, means, where=absent)
    return sum(int(absent.sum()) for absent in gaps)


def _matrix(table: Table, levels: list[list[str]]) -> Matrix:
    """The numeric columns, then the 0/1 ones. A category unseen in training sets none of them."""
    if not levels:
        return table.numbers
    from scipy.sparse import coo_array, csr_array, hstack

    rows, numeric = table.numbers.shape
    blocks = []
    for known, (values, codes) in zip(levels, table.categories, strict=True):
        position = {value: at for at, value in enumerate(known)}
        hot = np.array([position.get(value, -1) for value in values], dtype=np.int32)[codes]
        (seen,) = np.nonzero(hot >= 0)
        where = seen.astype(np.int32), hot[seen]
        blocks.append(coo_array((np.ones(len(seen)), where), (rows, len(known))))
    width = sum(map(len, levels))
    if width > MOST_DENSE_CATEGORIES:
        return hstack([csr_array(table.numbers), *blocks], format="csr")
    check_memory(rows, numeric + width, rows * (numeric + width))
    X = hstack([coo_array((rows, numeric)), *blocks]).toarray(order="C")
    X[:, :numeric] = table.numbers
    return X
