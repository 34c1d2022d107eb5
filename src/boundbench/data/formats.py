"""Open a data file, and tell its format."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from boundbench.data.limits import LONGEST_LINE
from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError, located

SAMPLE_LINES = 200  # how many lines decide a file's format and layout
BLOCK_CHARACTERS = 2**21
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SUFFIXES = {".parquet": "Parquet", ".pq": "Parquet", ".xlsx": "workbook", ".xlsm": "workbook"}
_SUFFIXES |= {".npz": "NumPy", ".npy": "array", ".mat": "MATLAB", ".arff": "ARFF"}
_LIBSVM_LINE = re.compile(r"\s*[-+\w.]+(,[-+\d]+)*(\s+(qid|\d+): *[^\s:;|#]+)+\s*(#.*)?", re.DOTALL)
_SIGNATURES = [  # how a file starts, the format that reads it if any, and what it is
    (rb"\xd0\xcf\x11\xe0", "", "an .xls or password-protected workbook; save it as plain .xlsx"),
    (rb"PK.{28}mimetype", "", "an OpenDocument file; save it as .xlsx or CSV"),
    (
        rb"PK\x03\x04",
        "workbook NumPy",
        "a zip archive; unpack it, or name it .xlsx or .npz if it is",
    ),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ", "", "compressed; end its name with .gz, .bz2 or .xz"),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a", "", "a zstd, 7z or RAR archive; unpack it"),
    (rb"PAR1\x15", "Parquet", "a Parquet file; end its name with .parquet"),
    (rb"\x93NUMPY", "array", "a NumPy array; end its name with .npy"),
    (rb"MATLAB 5\.0 MAT", "MATLAB", "a MATLAB file; end its name with .mat"),
    (rb"MATLAB 7\.3|\x89HDF", "", "an HDF5 file; save it as .npz, or in MATLAB with -v7"),
    (rb"(?i)(\s|%[^\n]*\n)*@relation\s", "ARFF", "an ARFF file; end its name with .arff"),
    (rb"\x80[\x02-\x05]", "", "a Python pickle, which is never loaded; export the table as CSV"),
    (rb"ARROW1\0", "", "a Feather file; export the table as Parquet"),
    (rb"SQLite format 3", "", "an SQLite database; export the table as CSV"),
    (rb"RD[AX]\d\n|X\n\0\0|\$FL[23]|<stata_dta>", "", "an R, SPSS or Stata file; export it as CSV"),
    (rb"%PDF-|\x89PNG|\xff\xd8\xff", "", "a PDF file or a picture; export the table as CSV"),
    (rb"(?i)\s*<(\?xml|!doctype|html|table)", "", "HTML or XML; export the table as CSV"),
    (rb'\s*(\{\s*"|\[\s*[\[{])', "", "JSON; export the table as CSV"),
]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in every complaint about it."""
    with located(str(path)):
        try:
            if not path.is_file():
                raise InputError("not a regular file" if path.exists() else "no such file")
            yield
        except MemoryError:
            raise InputError("it needs more memory than there is; use fewer rows") from None
        except UnicodeError as error:
            cure = "Set `encoding:`, such as cp1252 or utf-16"
            raise InputError(f"cannot be read as text ({error}). {cure}") from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"cannot be read: {error}") from None


@contextmanager
def decoding(kind: str) -> Iterator[None]:
    """A format's library may raise anything at all on a damaged file."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"cannot be read as {kind} ({cause}); save or fetch it again") from None


def opened(path: Path, mode: str = "rb", encoding: str | None = None) -> IO[Any]:
    return COMPRESSIONS.get(path.suffix.lower(), open)(path, mode, encoding=encoding)


class Lines:
    """A text file after the lines to skip. `count` is how many lines have been read."""

    def __init__(self, file: IO[str], skip: int | None = None) -> None:
        self._file, self.count = file, 0
        while self.count < (skip or 0) and next(iter(self), ""):
            pass

    def __iter__(self) -> Iterator[str]:
        while line := self._completed(""):
            self.count += 1
            yield line

    def blocks(self, least: int = 0) -> Iterator[tuple[range, bytes]]:
        """Many whole lines at a time, in UTF-8, with their numbers."""
        while block := self._completed(self._file.read(max(least, BLOCK_CHARACTERS))).encode():
            first = self.count + 1
            self.count += int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == 10)) + 1
            yield range(first, self.count + 1), block

    def _completed(self, start: str) -> str:
        if len(rest := self._file.readline(LONGEST_LINE)) == LONGEST_LINE:
            line = self.count + 1 + start.count("\n")
            raise InputError(f"line {line} is beyond the limit of {LONGEST_LINE:,} characters")
        return start + rest


def first_lines(path: Path, spec: DatasetSpec) -> list[str]:
    with opened(path, "rt", spec.encoding) as file:
        _, block = next(Lines(file, spec.skip).blocks(2**21), (None, b""))
    return [line.decode() for line in islice(io.BytesIO(block), SAMPLE_LINES)]


def file_format(path: Path, spec: DatasetSpec) -> str:
    inner = Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path
    kind = _SUFFIXES.get(inner.suffix.lower(), "delimited text")
    with opened(path) as file:
        start = file.read(2**14).removeprefix(b"\xef\xbb\xbf")
    for signature, readers, what in _SIGNATURES:
        if re.match(signature, start, re.DOTALL) and kind not in readers.split():
            raise InputError(f"this is {what}")
    if kind != "delimited text":
        return kind
    if not any(map(str.strip, sample := first_lines(path, spec))):
        raise InputError("the file is empty" + (f" after `skip: {spec.skip}`" if spec.skip else ""))
    return "LIBSVM" if not spec.delimiter and any(map(_LIBSVM_LINE.fullmatch, sample)) else kind
