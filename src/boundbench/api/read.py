"""Datasets from Python, by the keys of a study file."""

from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from boundbench.data.dataset import Dataset
from boundbench.data.load import load
from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError


def read(path: str | PathLike[str] | None = None, seed: int = 0, **keys: Any) -> Dataset:
    """Read a data file, or the set named by `builtin=`. The seed picks `test_fraction`'s rows."""
    if not isinstance(seed, Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    spec = dataset_spec(keys if path is None else {"file": path, **keys})
    return load(spec.relative_to(Path()), seed)


def generate(kind: str, seed: int = 0, **keys: Any) -> Dataset:
    """Make `svm`, `least_squares` or `majority` data."""
    return read(None, seed, generate=kind, **keys)


def dataset_spec(keys: dict[str, Any]) -> DatasetSpec:
    if unknown := keys.keys() - DatasetSpec.model_fields.keys():
        known = ", ".join(DatasetSpec.model_fields)
        raise InputError(f"unknown key {min(unknown)!r}; choose from {known}")
    try:
        return DatasetSpec(**keys)
    except ValidationError as error:
        fault = error.errors()[0]
        place = f"{fault['loc'][0]}={fault['input']!r}: " if fault["loc"] else ""
        raise InputError(place + fault["msg"].removeprefix("Value error, ")) from None
