"""A table's columns, and the part that each plays in a study."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import dropwhile, islice

import pyarrow as pa

from boundbench.data.cells import Cells, tidy
from boundbench.data.formats import SAMPLE_LINES
from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError, located

type Row = tuple[int, list[str]]  # a line or row number, and its cells
type Batch = tuple[Sequence[int], list[Cells]]  # line or row numbers, and every column


@dataclass(frozen=True)
class Columns:
    """What a reader of tables hands over. With no header, every name is None."""

    names: Sequence[str | None]
    batches: Callable[[Collection[int]], Iterator[Batch]]  # given the columns that hold numbers
    unit: str = "line"
    index: Sequence[str] = ()  # the names of a pandas index, which is no column of data
    nominal: Sequence[int] = ()  # the columns that the file itself calls categories

    def title(self, column: int) -> str:
        name = self.names[column]
        return f"column {name!r}" if name else f"column {column} (counting from 0)"

    def key(self, column: int) -> str | int:
        """How a study file would name this column."""
        name = self.names[column]
        return name if name and self.names.count(name) == 1 else column

    def find(self, wanted: str | int) -> int:
        """A name, in any letter case if that is unambiguous; or else a position."""
        text, width = tidy(str(wanted)), len(self.names)
        named = [at for at, name in enumerate(self.names) if name == text] or [
            at for at, name in enumerate(self.names) if name and name.casefold() == text.casefold()
        ]
        placed = text.removeprefix("-").isdecimal() and -width <= int(text) < width
        if placed and (not named or isinstance(wanted, int)):
            if named not in ([], [int(text) % width]):
                raise InputError(
                    f"{text} is both a position and the name of column {named[0]}; "
                    f'write "{text}" for the name, or {int(text) % width - width} for the position'
                )
            return int(text) % width
        if len(named) > 1:
            raise InputError(f"columns {named} are all named {text!r}; give a position")
        if not named and text in self.index:
            raise InputError(f"{text!r} is the frame's index; save it after `reset_index()`")
        if not named:
            near = get_close_matches(text, filter(None, self.names), 1)
            guess = f" Did you mean {near[0]!r}?" if near else ""
            raise InputError(f"there is no column {wanted!r}.{guess} {self.choices()}")
        return named[0]

    def choices(self) -> str:
        positions = f"a position from 0 to {len(self.names) - 1} (-1 is the last)"
        if not any(self.names):
            return f"The file has no header, so give {positions}"
        listing = ", ".join(map(repr, self.names[:30])) + (", …" if len(self.names) > 30 else "")
        return f"Give one of {listing}, or {positions}"


def headed(rows: Iterator[Row], spec: DatasetSpec) -> tuple[list[str | None], int, int]:
    """The columns' names, how many cells a line has, and the line of the first row of data."""
    names = list(map(tidy, next(rows, (0, [""]))[1])) if spec.header else []
    if not (sample := list(islice(rows, 1))):
        raise InputError("the file has column names but no rows")
    sample += islice(rows, min(SAMPLE_LINES, 10 + 2**18 // len(sample[0][1])))
    names = uncommented(names) if spec.header == "commented" else names
    width = Counter(len(cells) for _, cells in sample).most_common(1)[0][0]
    names = [""] * bool(spec.row_names and names and names[0] and len(names) < width) + names
    # Every line may end in delimiters. The rows of a sheet may end anywhere.
    table = [names, *(cells for _, cells in sample if spec.sheet or len(cells) == width)]
    used = max(len(list(dropwhile(lambda cell: not cell.strip(), row[::-1]))) for row in table)
    return [*names, *["" if names else None] * used][:used], max(width, used), sample[0][0]


def uncommented(row: list[str]) -> list[str]:
    return list(filter(None, [row[0].lstrip("# "), *row[1:]]))


def batched(rows: Iterator[Row], used: int, width: int = 0) -> Iterator[Batch]:
    """The first `used` columns. Each row must have that many cells or `width`, if that is given."""
    while batch := list(islice(rows, max(SAMPLE_LINES, 2**17 // used))):
        for line, cells in batch:
            if width and len(cells) not in (used, width):
                raise InputError(
                    f"line {line} has {len(cells)} cells, not {width}: {str(cells)[:60]}. Mend or "
                    "delete it, and quote any cell that holds the delimiter"
                )
            if stray := "".join(cells[used:]).strip():
                raise InputError(f"line {line} has {stray[:60]!r} after the last column; mend it")
            cells += [""] * (used - len(cells))
        columns = zip(*(cells[:used] for _, cells in batch), strict=True)
        yield [line for line, _ in batch], [pa.array(column, pa.string()) for column in columns]


@dataclass(frozen=True)
class Roles:
    """Positions of columns. The target is among the categorical ones only by `text_target`."""

    target: int
    numeric: list[int]
    categorical: list[int]
    dropped: list[int]
    text_target: bool


def assign_roles(columns: Columns, spec: DatasetSpec, also_dropped: Iterable[int] = ()) -> Roles:
    def find(key: str, wanted: list[str | int]) -> set[int]:
        with located(key):
            return set(map(columns.find, wanted))

    (target,) = find("target", [spec.target] if spec.target is not None else [])
    dropped = find("drop", [name for name in spec.drop if name not in columns.index])
    categorical = find("categorical", spec.categorical)
    if target in dropped:
        raise InputError(f"{columns.title(target)} is the target, so `drop:` cannot list it")
    dropped |= {*also_dropped, *({0} - categorical if spec.row_names else ())} - {target}
    numeric = sorted(set(range(len(columns.names))) - dropped - categorical - {target})
    if unnamed := [column for column in numeric if columns.names[column] == ""]:
        raise InputError(
            f"the header has no name for {columns.title(unnamed[0])}. If it numbers the rows, set "
            f"`drop: [{unnamed[0]}]`; if a title stands above the column names, set `skip:`"
        )
    encoded = sorted(categorical - dropped - {target})
    if not numeric and not encoded:
        raise InputError("no column is left to be a feature")
    return Roles(target, numeric, encoded, sorted(dropped), target in categorical)


def matching_roles(columns: Columns, training: Columns, roles: Roles) -> Roles:
    """The roles in a test file, whose named columns may come in another order."""
    if columns.names == training.names:
        return roles
    if not (any(columns.names) and any(training.names)):
        raise InputError(
            f"a test file needs the training file's {len(training.names)} columns, and a header "
            f"only if that has one; this has {len(columns.names)} columns"
        )

    def match(positions: list[int]) -> list[int]:
        names = [str(training.names[position]) for position in positions]
        if absent := set(names).difference(columns.names):
            raise InputError(f"the training file's column {min(absent)!r} is not in this test file")
        return list(map(columns.find, names))

    numeric, categorical = match(roles.numeric), match(roles.categorical)
    return Roles(match([roles.target])[0], numeric, categorical, [], roles.text_target)
