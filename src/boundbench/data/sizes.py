"""Estimate a dataset's size without reading it all, to plan memory and work."""

import io
import re
import zipfile
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import IO

import numpy as np

from boundbench.data.arrays import mat_variables, npz_matrix
from boundbench.data.formats import COMPRESSIONS, decoding, file_format, opened, reading
from boundbench.data.limits import LARGEST_WORKBOOK, MOST_FEATURES, check_size
from boundbench.data.spec import BUILTIN_SHAPES, DatasetSpec
from boundbench.errors import InputError

_SAMPLE_BYTES = 2**23


def estimate_size(spec: DatasetSpec) -> tuple[int, int, int]:
    """Rows, features and stored numbers, before any column is dropped or encoded."""
    if spec.file:
        with reading(spec.file):
            return file_size(spec.file, file_format(spec.file, spec), spec)
    if spec.builtin:
        return *BUILTIN_SHAPES[spec.builtin], prod(BUILTIN_SHAPES[spec.builtin])
    return spec.rows, spec.features, spec.rows * spec.stored_per_row


def file_size(path: Path, kind: str, spec: DatasetSpec) -> tuple[int, int, int]:
    shape: Sequence[int]
    stored = None
    with decoding(kind), opened(path) as file:
        if kind == "Parquet":
            from pyarrow.parquet import read_metadata

            shape = (metadata := read_metadata(file)).num_rows, metadata.num_columns - 1
        elif kind == "NumPy":
            name = npz_matrix(arrays := np.load(file, allow_pickle=False))
            values = _array_shape(arrays.zip.open(f"{name}.npy"))
            shape, stored = values if name == "X" else arrays["shape"].tolist(), prod(values)
        elif kind == "array":
            shape = _array_shape(file)
        elif kind == "MATLAB":
            *_, shape, sparse = mat_variables(path, spec)
            stored = path.stat().st_size // 4 if sparse else None
        elif kind == "workbook":
            size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            if size > LARGEST_WORKBOOK:
                raise InputError(
                    f"it unpacks beyond the limit of {LARGEST_WORKBOOK:,} bytes; use CSV"
                )
            shape = size // 800, 20  # a typical width, at 40 bytes a cell
        else:
            *shape, stored = _text_size(path, kind)
        rows, features = (max(0, int(size)) for size in (*shape, 1, 1)[:2])
    check_size(rows, features, stored := stored or rows * features)
    return rows, features, stored


def _array_shape(file: IO[bytes]) -> tuple[int, ...]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)[0]
    return np.lib.format.read_array_header_2_0(file)[0]


class _ShortReads(io.FileIO):
    """A decompressor reads far ahead, which would hide how little of the file it has used."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size and min(size, 512))


def _text_size(path: Path, kind: str) -> tuple[int, int, int | None]:
    """If the rest of the file is like its start, and was compressed as well."""
    unpacked = COMPRESSIONS.get(path.suffix.lower(), io.BufferedReader)
    with _ShortReads(path) as raw, unpacked(raw) as plain:
        sample = plain.read(_SAMPLE_BYTES)
        times = path.stat().st_size / raw.tell() if plain.read(1) else 1
    rows = round(max(1, sample.count(b"\n"), sample.count(b"\r")) * times)
    if kind == "LIBSVM":
        indices = map(int, re.findall(rb"\s(\d{1,18}):", sample[: 2**20]))
        return rows, min(max([1, *indices]), MOST_FEATURES), round(sample.count(b":") * times)
    if kind == "ARFF":
        return rows, sample.lower().count(b"@attribute"), None
    cells = max(map(sample.count, b"\t;|,")) * times / rows
    return (
        rows,
        max(1, round(cells) or len(sample[-(2**16) :].split(b"\n")[-2:][0].split()) - 1),
        None,
    )
