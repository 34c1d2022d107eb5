"""Open a data file, and tell its format."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeAlias

from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError, located

Line: TypeAlias = tuple[int, str]  # its number in the file, from 1, and its text

SAMPLE_LINES = 200  # how many lines decide a file's format and layout
COMPRESSIONS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BINARY_FORMATS = {".parquet": "Parquet", ".pq": "Parquet", ".npz": "NumPy"}
_LIBSVM_LINE = re.compile(r"\s*[-+]?[\w.]+(,\d+)*(\s+(qid|\d+):[^\s:;|#]+)+\s*(#.*)?", re.DOTALL)
_BATCH_CHARACTERS = 2**21
_BATCH_LINES = 128  # at least, or a wide table's time would go on the overhead of each column


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in every complaint about it."""
    with located(str(path)):
        try:
            if not path.is_file():
                raise InputError("not a regular file" if path.exists() else "no such file")
            yield
        except UnicodeError as error:
            raise InputError(
                f"cannot be read as text ({error}). Set `encoding:`, such as cp1252 or utf-16. "
                "The other formats are Parquet and .npz; export a spreadsheet as CSV"
            ) from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise InputError(f"cannot be read: {error}") from None


def opened(path: Path, mode: str = "rb", encoding: str | None = None) -> IO[Any]:
    return COMPRESSIONS.get(path.suffix.lower(), open)(path, mode, encoding=encoding)


def numbered_lines(path: Path, spec: DatasetSpec) -> Iterator[Line]:
    """The lines after `skip` that hold more than spaces and delimiters."""
    with opened(path, "rt", spec.encoding) as file:
        for number, text in islice(enumerate(file, 1), spec.skip, None):
            if text.lstrip(" \t\n,;|"):
                yield number, text.removeprefix("\ufeff")


def batched(lines: Iterable[Line]) -> Iterator[list[Line]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line[1])
        if size >= _BATCH_CHARACTERS and len(batch) >= _BATCH_LINES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def file_format(path: Path, spec: DatasetSpec) -> str:
    inner = Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path
    if binary := _BINARY_FORMATS.get(inner.suffix.lower()):
        return binary
    sample = [text for _, text in islice(numbered_lines(path, spec), SAMPLE_LINES)]
    if not sample:
        raise InputError("the file is empty" + (f" after `skip: {spec.skip}`" if spec.skip else ""))
    if not spec.delimiter and any(map(_LIBSVM_LINE.fullmatch, sample)):
        return "LIBSVM"
    return "delimited text"
