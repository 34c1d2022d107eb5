"""Gather a table's columns into numbers, categories and a target."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from boundbench.data.cells import (
    MISSING,
    Cells,
    NotANumber,
    is_text,
    tidy,
    to_categories,
    to_numbers,
)
from boundbench.data.columns import Columns, Roles
from boundbench.data.limits import check_size
from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError
from boundbench.problems.inputs import Vector


@dataclass
class Table:
    """One file's rows, with the gaps still in them."""

    numbers: Vector  # rows × numeric columns, NaN where missing
    categories: list[tuple[list[str], NDArray[np.intp]]]  # values, and each row's index into them
    y: NDArray[Any]
    incomplete: NDArray[np.bool_]  # the rows with a missing cell


def read_table(columns: Columns, roles: Roles, spec: DatasetSpec) -> Table:
    # A bytearray grows in place, where joining a list of batches would need twice the memory.
    numbers, lines = bytearray(), bytearray()
    kept: dict[int, list[Cells]] = {column: [] for column in (*roles.categorical, roles.target)}
    for batch_lines, cells in columns.batches:
        places = _Places(columns, np.asarray(batch_lines, dtype=np.int64), spec)
        block = places.numbers({column: cells[column] for column in roles.numeric})
        places.check_gaps(roles.numeric, np.isnan(block))
        numbers += block.tobytes()
        lines += places.lines.data
        check_size(len(lines) // 8, len(roles.numeric), len(numbers) // 8)
        for column, chunks in kept.items():
            chunks.append(cells[column])
    places = _Places(columns, np.frombuffer(lines, np.int64), spec)
    matrix = np.frombuffer(numbers).reshape(len(places.lines), len(roles.numeric))
    y, unlabelled = places.target(roles, pa.chunked_array(kept.pop(roles.target)))
    categories = [to_categories(pa.chunked_array(chunks)) for chunks in kept.values()]
    incomplete = np.isnan(matrix.sum(axis=1)) | unlabelled
    for column, (values, codes) in zip(kept, categories, strict=True):
        absent = np.isin(values, MISSING)[codes]
        places.check_gaps([column], absent[:, None])
        incomplete |= absent
    return Table(matrix, categories, y, incomplete)


@dataclass(frozen=True)
class _Places:
    """Converts the cells of some rows, and knows where each stands in the file."""

    columns: Columns
    lines: NDArray[np.int64]
    spec: DatasetSpec

    def place(self, group: list[int], index: int) -> str:
        """Of a cell, when the columns of this group are laid end to end."""
        column, row = divmod(index, len(self.lines))
        return f"{self.columns.unit} {self.lines[row]}, {self.columns.title(group[column])}"

    def numbers(self, cells: dict[int, Cells]) -> Vector:
        """Columns of one type are converted in one call, which wide tables need."""
        order = list(cells)
        types: dict[Any, list[int]] = {}
        for position, column in enumerate(order):
            types.setdefault(cells[column].type, []).append(position)
        by_column = np.empty((len(order), len(self.lines)))
        for positions in types.values():
            group = [order[position] for position in positions]
            joined = pa.concat_arrays([cells[column] for column in group])
            try:
                values = to_numbers(joined, self.spec.decimal, partial(self.place, group))
            except NotANumber as error:
                column = group[error.index // len(self.lines)]
                raise InputError(self._advice(error, column, cells[column])) from None
            by_column[positions] = values.reshape(len(group), -1)
        return by_column.T

    def target(self, roles: Roles, cells: Cells) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Numbers or text labels, and which are missing."""
        distinct = (tidy(cell.as_py() or "") for cell in cells.unique())
        if pa.types.is_string(cells.type) and (roles.text_target or is_text(distinct)):
            values, codes = to_categories(cells)
            y, absent = np.array(values)[codes], np.isin(values, MISSING)[codes]
        else:
            y = self.numbers({roles.target: cells.combine_chunks()})[:, 0]
            absent = np.isnan(y)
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

    def _advice(self, error: NotANumber, column: int, cells: Cells) -> str:
        key = self.columns.key(column)
        if is_text(to_categories(cells)[0]):
            return (
                f"{error}. This column is text: list it under `categorical: [{key!r}]` to get one "
                f"0/1 feature for each value, or under `drop: [{key!r}]`"
            )
        return (
            f"{error}. {error.cure}. "
            "A column that is not meant to hold numbers goes under `drop:` or `categorical:`"
        )
