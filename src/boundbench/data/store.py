"""Keep a dataset as plain arrays, which jobs map into memory and so share."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from boundbench.data.dataset import Dataset
from boundbench.problems.inputs import is_sparse

_PARTS = ("X", "y", "X_test", "y_test")
_SPARSE_ARRAYS = ("data", "indices", "indptr")
_INDEX = "dataset.json"


def save(dataset: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    parts = {name: part for name in _PARTS if (part := getattr(dataset, name)) is not None}
    for name, part in parts.items():
        if is_sparse(part):
            for array in _SPARSE_ARRAYS:
                np.save(folder / f"{name}.{array}.npy", getattr(part, array))
        else:
            np.save(folder / f"{name}.npy", part, allow_pickle=False)
    index = {
        "parts": {name: [is_sparse(part), part.shape] for name, part in parts.items()},
        "positive": dataset.positive,
        "record": dataset.record,
    }
    (folder / _INDEX).write_text(json.dumps(index, indent=1), encoding="utf-8")


def open_dataset(folder: Path) -> Dataset:
    def mapped(name: str) -> Any:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))

    def part(name: str, sparse: bool, shape: list[int]) -> Any:
        if not sparse:
            return mapped(name)
        from scipy.sparse import csr_array

        return csr_array(tuple(mapped(f"{name}.{array}") for array in _SPARSE_ARRAYS), tuple(shape))

    index = json.loads((folder / _INDEX).read_text(encoding="utf-8"))
    parts = {name: part(name, *form) for name, form in index["parts"].items()}
    return Dataset(**parts, positive=index["positive"], record=index["record"])
