"""Read the tables whose cells have types: Parquet, workbooks, ARFF and NumPy's .npy."""

import re
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from boundbench.data.cells import Cells, tidy
from boundbench.data.columns import Batch, Columns, Row, batched, headed
from boundbench.data.formats import Lines, decoding, opened
from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError, choose

_BATCH_CELLS = 2**20
_ARFF_TYPE = r"(?i)^(\s*@attribute\s+(?:'.*?'|\".*?\"|\S+)\s+)%s\b.*"


def parquet_columns(path: Path, spec: DatasetSpec) -> Columns:
    from pyarrow.parquet import ParquetFile

    with decoding("Parquet"), opened(path) as file:
        schema = ParquetFile(file).schema_arrow
        described = (schema.pandas_metadata or {}).get("index_columns", [])
    index = [name for name in schema.names if name in described or name.startswith("__index_lev")]
    names = [name for name in schema.names if name not in index]

    def batches(_: Collection[int]) -> Iterator[Batch]:
        with decoding("Parquet"), opened(path) as file:
            first, rows = 1, max(128, _BATCH_CELLS // len(schema))
            for batch in ParquetFile(file).iter_batches(rows, columns=names, use_threads=False):
                yield range(first, first + len(batch)), list(map(_plain, batch.columns))
                first += len(batch)

    return Columns(list(map(tidy, names)), batches, "row", index)


def _plain(cells: Cells) -> Cells:
    """Numbers or text. Dates and lists become text, to be refused or dropped like any other."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean
    try:
        return cells if any(is_kind(cells.type) for is_kind in kinds) else cells.cast(pa.string())
    except pa.ArrowException:
        return pa.repeat(pa.scalar("a list or object"), len(cells))


def array_columns(path: Path, spec: DatasetSpec) -> Columns:
    with decoding("a plain NumPy array"), opened(path) as file:
        array = np.load(file, allow_pickle=False)
        if array.ndim != (1 if (names := array.dtype.names) else 2):
            raise InputError(f"the array needs rows and columns, but its shape is {array.shape}")
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        parts = [array[name] for name in names] if names else array.T
        batch = range(1, len(array) + 1), [_plain(pa.array(part)) for part in parts]
    return Columns(
        names or [None] * len(parts), lambda _: iter([batch] if len(array) else []), "row"
    )


def sheet_rows(path: Path, spec: DatasetSpec) -> Iterator[Row]:
    """The values that were last saved, as text. No formula or macro is run."""
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
    with decoding("a workbook"), opened(path) as file:
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        sheet = choose("sheet", spec.sheet or "", sheets)
        sheet.reset_dimensions()  # which many programs write wrongly
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > 2**20 or number * len(row) > 10**8:  # Excel itself has 2**20 rows
                raise InputError("a sheet may span 1,048,576 rows and 100 million cells; use CSV")
            cells = [_text(cell, spec) for cell in row]
            if number > (spec.skip or 0) and any(map(str.strip, cells)):
                yield number, cells


def sheet_columns(path: Path, spec: DatasetSpec) -> Columns:
    names, _, start = headed(sheet_rows(path, spec), spec)
    rows = spec.model_copy(update={"skip": start - 1})
    return Columns(names, lambda _: batched(sheet_rows(path, rows), len(names)), "row")


def _text(cell: object, spec: DatasetSpec) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", spec.decimal or ".")
    return "" if cell is None else str(cell)


def arff_columns(path: Path, spec: DatasetSpec) -> Columns:
    import arff  # SciPy's reader has no strings or sparse rows, and scikit-learn's copy is private

    attributes: list[tuple[str, str | list[str]]] = []

    def rows() -> Iterator[Row]:
        with opened(path, "rt", spec.encoding) as file:
            lines = Lines(file)
            # The library knows no dates, no tabs after a keyword and no comment after a type,
            # and would cut the fraction off an `integer`.
            texts = (re.sub(r"^\s*(@\w+)\s+", r"\1 ", line) for line in lines)
            texts = (re.sub(_ARFF_TYPE % "(date|string)", r"\1string", text) for text in texts)
            texts = (re.sub(_ARFF_TYPE % "(integer|numeric|real)", r"\1real", t) for t in texts)
            try:
                table = arff.load(texts, return_type=arff.DENSE_GEN)
                attributes[:] = table["attributes"]
                for row in table["data"]:
                    yield lines.count, [_text(cell, spec) for cell in row]
            except InputError, UnicodeError:
                raise
            except (arff.ArffException, ValueError, LookupError) as error:
                kind = " ".join(re.findall("[A-Z][a-z]+", type(error).__name__)).lower()
                raise InputError(
                    f"line {lines.count or 1} is not valid ARFF ({kind}); mend it"
                ) from None

    next(rows(), None)
    nominal = [at for at, (_, kind) in enumerate(attributes) if isinstance(kind, list)]
    names = [tidy(name) for name, _ in attributes]
    return Columns(names, lambda _: batched(rows(), len(names)), nominal=nominal)
