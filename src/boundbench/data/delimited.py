"""Split CSV, TSV and other delimited text into columns of cells."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from boundbench.data.cells import MISSING, Cells, is_numeral, tidy, to_categories
from boundbench.data.columns import Batch, Columns
from boundbench.data.formats import SAMPLE_LINES, Lines, line_blocks
from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError

_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"(?![^\s,;|])')
_OPENING_QUOTE = re.compile(r'(?<![^\s,;|])"')
_MOST_LINES_IN_A_CELL = 1000


def delimited_columns(path: Path, spec: DatasetSpec) -> Columns:
    blocks = _records(line_blocks(path, spec))
    first = next(blocks)
    sample = first.part(0, SAMPLE_LINES)
    delimiter, width = _layout(sample, spec)
    texts = [list(map(tidy, cells.to_pylist())) for cells in _split(sample, delimiter, width)]
    while len(texts) > 1 and not any(texts[-1]):  # every line ends in a delimiter
        texts.pop()
    header = _has_header(texts, sample.numbers[0], spec) if spec.header is None else spec.header
    if header and len(sample.texts) == 1:
        raise InputError("the file has column names but no rows")
    if header and len(sample.texts) > 3:
        _check_single_header(texts, sample.numbers[1])

    def batches() -> Iterator[Batch]:
        for batch in chain([first.part(header)], blocks):
            columns = _split(batch, delimiter, width)
            for values, codes in map(to_categories, columns[len(texts) :]):
                if values[-1]:
                    raise InputError(
                        f"line {batch.numbers[codes.argmax()]} has {values[-1]!r} in a last "
                        "column that is unnamed and empty above; name it, or mend the line"
                    )
            yield batch.numbers, columns[: len(texts)]

    return Columns([text[0] for text in texts] if header else [None] * len(texts), batches())


def _records(blocks: Iterator[Lines]) -> Iterator[Lines]:
    """Join the lines that a quoted cell spans, so that each text is one row."""
    for block in blocks:
        if '"' not in "".join(block.texts):
            yield block
            continue
        rows, waiting = Lines([], []), deque(zip(*block, strict=True))
        while waiting:
            number, text = waiting.popleft()
            if text.count('"') % 2 and _OPENING_QUOTE.search(_unquoted(text)):
                text = " ".join([text.rstrip(), *_rest_of_cell(waiting, blocks)]) + "\n"
                if '"' in _unquoted(text):
                    raise InputError(f"line {number} opens a quote that no cell's end closes")
            rows.numbers.append(number)
            rows.texts.append(text)
        yield rows


def _rest_of_cell(waiting: deque[tuple[int, str]], blocks: Iterator[Lines]) -> Iterator[str]:
    for _ in range(_MOST_LINES_IN_A_CELL):
        if not waiting:
            waiting.extend(zip(*next(blocks, ()), strict=True))
        text = waiting.popleft()[1] if waiting else ""
        yield text.rstrip()
        if text.count('"') % 2:
            return


def _unquoted(text: str) -> str:
    return _QUOTED.sub("_", text) if '"' in text else text


def _layout(sample: Lines, spec: DatasetSpec) -> tuple[str, int]:
    """The delimiter and width that give the longest run of equally wide lines."""
    bare = list(map(_unquoted, sample.texts))
    widths = {
        delimiter: [len(text.split(delimiter.strip(" ") or None)) for text in bare]
        for delimiter in spec.delimiter or ("\t;| ," if spec.decimal == "," else "\t;|, ")
    }
    runs = [
        (list(run), delimiter, width)
        for delimiter in widths
        for width, run in groupby(range(len(bare)), widths[delimiter].__getitem__)
        if width > 1
    ]
    if not runs:
        raise InputError(
            "found only one column. A table needs features and a target, separated by commas, "
            "semicolons, tabs, bars or spaces; check `delimiter:` and `encoding:`"
        )
    run, delimiter, width = max(runs, key=lambda run: len(run[0]))
    odd = [at for at in range(run[0]) if widths[delimiter][at] != width]
    if odd and (odd[0] == 0 or 2 * len(odd) > run[0]):
        start = sample.numbers[run[0]]
        raise InputError(
            f"line {sample.numbers[odd[0]]} has {widths[delimiter][odd[0]]} cells, but the rows "
            f"from line {start} have {width}, split at {delimiter!r}. If all above them is a title "
            f"or notes, set `skip: {start - 1}`; if cells hold the delimiter, as 1,5 holds a "
            "comma, quote them"
        )
    return delimiter, width


def _split(batch: Lines, delimiter: str, width: int) -> list[Cells]:
    texts = batch.texts
    if delimiter == " ":
        texts = [" ".join(text.split()) + "\n" for text in texts]
    content = "".join(texts).encode()
    names = list(map(str, range(width)))
    ragged = []

    def note(row: csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    table = csv.read_csv(
        pa.py_buffer(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(delimiter=delimiter, invalid_row_handler=note),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    if ragged:
        raise InputError(
            f"line {batch.numbers[ragged[0].number - 1]} has {ragged[0].actual_columns} cells, not "
            f"{width}: {ragged[0].text[:60]!r}. Mend or delete it, and quote any cell that holds "
            f"the delimiter {delimiter!r}"
        )
    if len(table) != len(texts):
        raise InputError(f"the quotes from line {batch.numbers[0]} on do not pair up")
    return table.combine_chunks().to_batches()[0].columns


def _has_header(columns: list[list[str]], line: int, spec: DatasetSpec) -> bool:
    """Each column is asked whether its first cell is like the rest; they must agree."""
    first = [column[0] for column in columns]
    mentioned = {str(name) for name in (spec.target, *spec.drop, *spec.categorical) if name}
    if any(name in first and not is_numeral(name) for name in mentioned):
        return True
    votes = set(map(_starts_with_a_name, columns)) - {None}
    filled = list(filter(None, first))
    numbered = len(filled) > 2 and filled == list(map(str, range(len(filled))))  # as pandas writes
    if len(votes) != 1 or numbered:
        raise InputError(
            f"cannot tell whether line {line} ({', '.join(first)[:60]}) names the columns or is "
            "a row of data; set `header: true` or `header: false`"
        )
    return bool(votes.pop())


def _check_single_header(columns: list[list[str]], line: int) -> None:
    numeric = [column[1:] for column in columns if is_numeral(column[-1])]
    votes = [vote for vote in map(_starts_with_a_name, numeric) if vote is not None]
    if len(votes) > 1 and all(votes):
        raise InputError(
            f"line {line} holds text above the numbers, and so does the line before it. If line "
            f"{line} names the columns, set `skip: {line - 1}`; if it gives units, delete it, or "
            f"set `skip: {line}` and give columns by position"
        )


def _starts_with_a_name(column: list[str]) -> bool | None:
    first, rest = column[0], [text for text in column[1:] if text not in MISSING]
    if first in MISSING:
        return None
    if 2 * sum(map(is_numeral, rest)) >= len(rest):
        return not is_numeral(first)
    if first in rest:
        return False
    return True if 4 * len(set(rest)) <= len(rest) else None  # new among a few repeated values
