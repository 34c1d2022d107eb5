"""A table's row is a declared record. Here are their base, and those that every study has."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from operator import attrgetter
from typing import Any, ClassVar, Self, cast, dataclass_transform

type Cells = dict[str, str | float | None]  # a row as it is stored; None is an empty cell
type Stored = dict[str, list[Cells]]  # by the table's name

TABLES: dict[str, type[Record]] = {}  # those declared so far, by name


@dataclass_transform(kw_only_default=True)
class Record:
    """A row of TABLE.csv, whose columns are the fields in order. An empty cell is the default.

    Args:
        table: The table's name.
        promised: Write it even if it has no rows.
        sort_by: For a table that several jobs share: the order of its rows, each kept once.
        added: Columns that the results of an earlier release may lack.
    """

    table: ClassVar[str]
    promised: ClassVar[bool]
    sort_by: ClassVar[Sequence[str]]
    added: ClassVar[Sequence[str]]
    columns: ClassVar[Cells]  # each with what its empty cell stands for

    def __init_subclass__(
        cls,
        table: str,
        promised: bool = False,
        sort_by: Sequence[str] = (),
        added: Sequence[str] = (),
    ) -> None:
        cls.table, cls.promised, cls.sort_by, cls.added = table, promised, sort_by, added
        declared = fields(cast(Any, dataclass(kw_only=True)(cls)))
        cls.columns = {f.name: None if f.default is MISSING else f.default for f in declared}
        TABLES[table] = cls

    @classmethod
    def parse(cls, cells: Mapping[str, object]) -> Self:
        given = {key: cell for key, cell in cells.items() if cell is not None}
        return cls(**cls.columns | given)

    def cells(self) -> Cells:
        return {
            key: None if isinstance(cell, float) and math.isnan(cell) else cell
            for key, cell in vars(self).items()
        }


class DatasetRow(Record, table="datasets", promised=True):
    data: str
    source: str
    sha256: str | None
    rows: int
    features: int
    test_sha256: str | None
    target: str | None
    nonzeros: int
    sparse: bool
    test_rows: int
    labels: str | None
    majority_error: float | None
    majority_test_error: float | None
    transformations: str = ""


class Remark(Record, table="remarks"):
    """A finding that no verdict shows, but that the user must not miss. The terminal prints it."""

    subject: str
    finding: str


class Timing(Record, table="timings", promised=True):
    """The columns after `seconds` place a solver's run."""

    stage: str
    subject: str
    seconds: float
    problem: str | None = None
    solver: str | None = None
    params: str = ""
    step_scale: float | None = None
    steps: int | None = None
    repeat: int | None = None
    control: bool | None = None


class Tables:
    """Records by their type: `tables[Timing]` is a list of timings."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._rows: dict[type[Record], list[Record]] = defaultdict(list)
        for record in records:
            self._rows[type(record)].append(record)

    @classmethod
    def parse(cls, parts: Iterable[Stored]) -> Self:
        """Join what jobs stored. The modules that declare its records must have been imported."""
        stored = (item for part in parts for item in part.items())
        tables = cls(TABLES[name].parse(cells) for name, rows in stored for cells in rows)
        for kind, rows in tables._rows.items():
            if kind.sort_by:
                distinct = {repr(vars(row)): row for row in rows}
                rows[:] = sorted(distinct.values(), key=_position)
        return tables

    def __getitem__[Row: Record](self, kind: type[Row]) -> list[Row]:
        return cast(list[Row], self._rows.get(kind, []))

    def __iter__(self) -> Iterator[Record]:
        return (row for rows in self._rows.values() for row in rows)

    def stored(self) -> Stored:
        return {kind.table: [row.cells() for row in rows] for kind, rows in self._rows.items()}


def _position(row: Record) -> list[tuple[bool, object]]:
    """Empty cells come first."""
    return [(getattr(row, key) is not None, getattr(row, key)) for key in row.sort_by]


def where[Row: Record](rows: Iterable[Row], **cells: object) -> list[Row]:
    return [row for row in rows if all(getattr(row, key) == cells[key] for key in cells)]


def grouped[Item](rows: Iterable[Item], *columns: str) -> Mapping[Any, list[Item]]:
    """By one cell, or by a tuple of several, in order of first appearance."""
    key, groups = attrgetter(*columns), defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)
