"""Read NumPy's .npz archives."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from boundbench.data.formats import opened
from boundbench.errors import InputError
from boundbench.problems.inputs import Matrix, as_matrix, as_signs, as_vector

_CSR_ARRAYS = ("data", "indices", "indptr")


@contextmanager
def checked_arrays(file: IO[bytes]) -> Iterator[Any]:
    if not zipfile.is_zipfile(file):
        raise InputError("not an .npz archive; write it with numpy.savez(path, X=X, y=y)")
    file.seek(0)
    try:
        with np.load(file, allow_pickle=False) as arrays:
            if not ({"X", "y"} <= set(arrays) or {*_CSR_ARRAYS, "shape", "y"} <= set(arrays)):
                raise InputError(
                    f"it holds the arrays {', '.join(arrays)}, but needs `y` and either `X` "
                    "or the `data`, `indices`, `indptr` and `shape` of a CSR matrix"
                )
            yield arrays
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"needs a plain matrix `X` and a plain vector `y`: {error}") from None


def read_npz(path: Path) -> tuple[Matrix, NDArray[Any]]:
    with opened(path) as file, checked_arrays(file) as arrays:
        X = as_matrix(arrays["X"] if "X" in arrays else _sparse(arrays))
        y = arrays["y"]
        if y.dtype.kind not in "SU":
            return X, as_vector("y", y, X.shape[0])
        labels = y.astype(str).reshape(X.shape[0])
        as_signs(labels, len(labels), labels[0])  # refuses blank labels
        return X, labels


def _sparse(arrays: Any) -> Matrix:
    from scipy.sparse import csr_array

    if "format" in arrays and arrays["format"].astype(str) != "csr":
        raise InputError("its sparse matrix must be in CSR format; save `X.tocsr()`")
    X = csr_array(tuple(arrays[name] for name in _CSR_ARRAYS), tuple(arrays["shape"]))
    X.check_format(full_check=True)  # compiled loops trust the indices
    return X
