"""What a cell means: a number, a category, or nothing. Every text format is held to this."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boundbench.errors import InputError
from boundbench.problems.inputs import LARGEST_VALUE, Vector

Cells: TypeAlias = Any  # an Arrow array, whole or in chunks
Place: TypeAlias = Callable[[int], str]  # where in the file the cell of this index stands

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")
_PADDING = ' \t\n"'
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)$"
_NUMERAL = re.compile(r"[\W_]*\d[\W\d_]*([eE][-+]?\d+)?")


class NotANumber(InputError):
    """Carries the cell, for a reader that can say more about the cure."""

    def __init__(self, place: str, index: int, text: str, decimal: str) -> None:
        super().__init__(f"{place}: {text[:60]!r} is not a number")
        self.index = index
        self.cure = "Mend the cell"
        if is_numeral(text):
            other = "." if decimal == "," else ","
            self.cure = "Write numbers like -1234.5, with no thousands separators or other signs"
            if other in text:
                self.cure += f'; if {other!r} is the decimal mark, set `decimal: "{other}"`'


def is_numeral(text: str) -> bool:
    """Whether this was meant as a number, however it is written."""
    return bool(_NUMERAL.fullmatch(text))


def is_text(texts: Iterable[str]) -> bool:
    """A column is text only if it has no numeral, so that stray words make no categories."""
    present = (text for text in texts if text not in MISSING)
    first = next(present, "0")
    return not is_numeral(first) and not any(map(is_numeral, present))


def tidy(text: str) -> str:
    """Spellings that look the same are the same."""
    return unicodedata.normalize("NFKC", text).strip(_PADDING + "\0\ufeff")


def to_numbers(cells: Cells, decimal: str, place: Place) -> Vector:
    """Correctly rounded values, with NaN for a missing cell."""
    values = _parse(cells, decimal, place) if pa.types.is_string(cells.type) else _floats(cells)
    if (huge := np.flatnonzero(np.abs(values) > LARGEST_VALUE)).size:
        raise InputError(
            f"{place(huge[0])}: {cells[huge[0]]} is infinite or beyond ±{LARGEST_VALUE:g}; "
            "mend the cell or rescale the column"
        )
    return values


def _floats(cells: Cells) -> Vector:
    return pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _parse(cells: Cells, decimal: str, place: Place) -> Vector:
    if decimal != ",":
        with suppress(pa.ArrowInvalid):  # most batches have nothing to tidy
            return _floats(cells)
    plain = pc.ascii_trim(cells, _PADDING)
    if decimal == ",":  # a point could then be a thousands separator, so it must not parse
        plain = pc.replace_substring(pc.replace_substring(plain, ".", "_"), ",", ".")
    missing = pc.is_in(plain, pa.array(MISSING))
    if pc.any(missing).as_py():
        plain = pc.if_else(missing, None, plain)
    try:
        return _floats(plain)
    except pa.ArrowInvalid:
        index = pc.index(pc.match_substring_regex(plain, _NUMBER), False).as_py()
        raise NotANumber(place(index), index, cells[index].as_py().strip(), decimal) from None


def to_categories(cells: Cells) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct texts in sorted order, and which of them each cell holds."""
    cells = pc.fill_null(pc.cast(cells, pa.string()), "")
    distinct = pc.unique(cells)
    texts = [tidy(text) for text in distinct.to_pylist()]
    rank = {text: index for index, text in enumerate(sorted(set(texts)))}
    ranks = np.array([rank[text] for text in texts], dtype=np.intp)
    return list(rank), ranks[pc.index_in(cells, distinct).to_numpy()]


def check_spelling(values: Iterable[str]) -> None:
    """Refuse `Yes` beside `yes`, or `1.0` beside `1`, which would split one class in two."""
    seen: dict[str, str] = {}
    for value in values:
        word = value.removesuffix(".0").removesuffix(".").casefold()
        letter = len(word) == 1 and word.isalpha()  # as codes, a and A are often two things
        if not letter and value not in MISSING and seen.setdefault(word, value) != value:
            raise InputError(
                f"{seen[word]!r} and {value!r} differ only in letter case or a final . or .0; "
                "spell them alike, or further apart if they are different things"
            )
