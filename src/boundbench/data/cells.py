"""What a cell means: a number, a category, or nothing. Every text format is held to this."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError
from boundbench.problems.inputs import LARGEST_VALUE, Vector

type Cells = pa.Array | pa.ChunkedArray
type Place = Callable[[int], str]  # where in the file the cell of this index stands

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")
_PADDING = ' \t\n"'
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)$"
_NUMERAL = re.compile(r"[\W_]*\d[\W\d_]*([eE][-+]?\d+)?")


def is_numeral(text: str) -> bool:
    """Whether this was meant as a number, however it is written."""
    return bool(_NUMERAL.fullmatch(text))


def is_text(cells: Cells, spec: DatasetSpec) -> bool:
    """A column is text only if it has no numeral, so that stray words make no categories."""
    if not pa.types.is_string(cells.type):
        return False
    texts = (tidy(cell.as_py() or "") for cell in bare(cells.unique(), spec.symbols or []))
    present = (text for text in texts if text not in MISSING)
    return not is_numeral(next(present, "0")) and not any(map(is_numeral, present))


def tidy(text: str) -> str:
    """Spellings that look the same are the same."""
    return unicodedata.normalize("NFKC", text).replace("\n", " ").strip(_PADDING + "\0\ufeff")


def grouped(separator: str) -> str:
    """The pattern of a whole number with this between its thousands."""
    return rf"[1-9]\d{{0,2}}([{separator}]\d{{2,3}})*[{separator}]\d{{3}}"


def bare(cells: Cells, symbols: Sequence[str]) -> Cells:
    """Without padding, typographic characters, and these symbols before or after a number."""
    cells = pc.replace_substring_regex(cells, r"\p{Zs}", " ")
    for written, plain in (("’", "'"), ("−", "-"), ("–", "-")):
        cells = pc.replace_substring(cells, written, plain)
    cells = pc.ascii_trim(cells, _PADDING)
    if symbol := "|".join(map(re.escape, symbols)):
        cells = pc.replace_substring_regex(cells, r"^\p{Sc} *-$|^- *\p{Sc}$", "0")  # in accounts
        cells = pc.replace_substring_regex(cells, rf"^([-+(]?)(?:{symbol}) *([-(.,\d])", r"\1\2")
        cells = pc.replace_substring_regex(cells, rf"([\d)]) *(?:{symbol})(\)?)$", r"\1\2")
    return pc.replace_substring_regex(cells, r"^\(([\d.,' ]+)\)$", r"-\1")  # a debt


def to_numbers(cells: Cells, spec: DatasetSpec, place: Place, cure: Place) -> Vector:
    """Correctly rounded values, with NaN for a missing cell."""
    values = _parse(cells, spec, place, cure) if pa.types.is_string(cells.type) else _floats(cells)
    if (huge := np.flatnonzero(np.abs(values) > LARGEST_VALUE)).size:
        raise InputError(
            f"{place(huge[0])}: {cells[huge[0]]} is infinite or beyond ±{LARGEST_VALUE:g}; "
            "mend the cell or rescale the column"
        )
    return values


def _floats(cells: Cells) -> Vector:
    return pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _parse(cells: Cells, spec: DatasetSpec, place: Place, cure: Place) -> Vector:
    if spec.decimal != ",":
        with suppress(pa.ArrowInvalid):  # most batches have nothing to tidy
            return _floats(cells)
    plain = bare(cells, spec.symbols or [])
    if separator := spec.thousands:
        whole = rf"^[-+]?{grouped(separator)}([{spec.decimal or '.'}]\d*)?$"
        joined = pc.replace_substring(plain, separator, "")
        plain = pc.if_else(pc.match_substring_regex(plain, whole), joined, plain)
    if spec.decimal == ",":  # a point that is left must not parse
        plain = pc.replace_substring(pc.replace_substring(plain, ".", "_"), ",", ".")
    if "%" in (spec.symbols or []):
        hundredths = pc.binary_join_element_wise(plain, "e-2", "")
        plain = pc.if_else(pc.match_substring(cells, "%"), hundredths, plain)
    plain = pc.if_else(pc.is_in(plain, pa.array(MISSING)), None, plain)
    try:
        return _floats(plain)
    except pa.ArrowInvalid:
        index = pc.index(pc.match_substring_regex(plain, _NUMBER), False).as_py()
        text = cells[index].as_py().strip()[:60]
        raise InputError(f"{place(index)}: {text!r} is not a number. {cure(index)}") from None


def to_categories(cells: Cells, merge: dict[str, str]) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct texts in sorted order, and which of them each cell holds."""
    cells = pc.fill_null(pc.cast(cells, pa.string()), "")
    distinct = pc.unique(cells)
    texts = [merge.get(text, text) for text in map(tidy, distinct.to_pylist())]
    rank = {text: index for index, text in enumerate(sorted(set(texts)))}
    ranks = np.array([rank[text] for text in texts], dtype=np.intp)
    return list(rank), ranks[pc.index_in(cells, distinct).to_numpy()]


def respellings(values: Iterable[str]) -> dict[str, str]:
    """Such as `yes` after `Yes`, or `1.0` after `1`, each with the spelling that came first."""
    seen: dict[str, str] = {}
    later = {}
    for value in values:
        word = value.removesuffix(".0").removesuffix(".").casefold()
        letter = len(word) == 1 and word.isalpha()  # as codes, a and A are often two things
        if not letter and value not in MISSING and seen.setdefault(word, value) != value:
            later[value] = seen[word]
    return later
