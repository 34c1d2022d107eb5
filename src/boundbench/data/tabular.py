"""Read files that have columns: delimited text and Parquet."""

from pathlib import Path

from boundbench.data.columns import Columns, assign_roles, matching_roles
from boundbench.data.dataset import Dataset
from boundbench.data.delimited import delimited_columns
from boundbench.data.features import encode
from boundbench.data.formats import file_format, reading
from boundbench.data.spec import DatasetSpec
from boundbench.data.table import read_table


def open_columns(path: Path, spec: DatasetSpec) -> Columns:
    if file_format(path, spec) == "Parquet":
        from boundbench.data.parquet import parquet_columns

        return parquet_columns(path)
    return delimited_columns(path, spec)


def read_tabular(spec: DatasetSpec, seed: int) -> Dataset:
    path = spec.files()[0]
    with reading(path):
        columns = open_columns(path, spec)
        roles = assign_roles(columns, spec)
        tables = [read_table(columns, roles, spec)]
    if spec.test_file:
        with reading(spec.test_file):
            test = open_columns(spec.test_file, spec)
            tables.append(read_table(test, matching_roles(test, columns, roles), spec))
    with reading(path):
        return encode(tables, columns, roles, spec, seed)
