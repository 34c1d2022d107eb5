"""What `init` proposes to do with a table's columns, for a user to see and change."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from boundbench.data.cells import MISSING, is_text, respellings, to_categories
from boundbench.data.columns import Columns, Roles, assign_roles
from boundbench.data.files import open_tables, read_tables
from boundbench.data.formats import reading
from boundbench.data.spec import DatasetSpec
from boundbench.data.table import spellings
from boundbench.problems.inputs import Vector

_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|index|unnamed: 0)|.*[a-z]I[dD]")
_NUMBERING = re.compile(r"(?i:id|nr|nummer|(^|[\W_])(row|key|#))\.?$|(^|[\W_])[Nn]o\.?$")
_DATE_OR_TIME = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d|\d\d?:\d\d|(\w+, )?(\d\d?\W+)?"
    r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+(\d\d?\W+)?\d\d"
)
_DATE_NAME = re.compile(r"(?i:(?<![a-z])date(?![a-z])|datum)|[a-z]Date")
_DATE_NUMBER = re.compile(r"[2-6]\d{4}([.,]\d+)?|(19|20)\d\d[01]\d[0-3]\d")  # 45322, 20240131
_FEW_CATEGORIES = 20  # beyond this, a text column whose values seldom repeat identifies rows


def table_keys(spec: DatasetSpec, kind: str) -> dict[str, Any]:
    """How the file is written, and the part that each column plays. The spec's keys stand."""
    files = open_tables(spec, kind)
    path, columns, settled = files[0]
    with reading(path):
        unnamed = [column for column, name in enumerate(columns.names) if name == ""]
        given = assign_roles(columns, settled, also_dropped=unnamed)
        roles = _by_first_rows(columns, given, settled)
    lenient = [(*file[:2], file[2].model_copy(update={"missing": "drop"})) for file in files]
    tables = read_tables(lenient, roles)
    dropped, incomplete = [*roles.dropped], False
    for at, column in enumerate(roles.numeric):
        values = tables[0].numbers[:, at]
        if np.isnan(values).all() or _numbers_rows(columns.names[column] or "", values):
            dropped.append(column)
        else:
            incomplete |= any(np.isnan(table.numbers[:, at]).any() for table in tables)
    labels, *categories = spellings(tables)
    merge = spec.merge | respellings(labels)
    for column, texts in zip(roles.categorical, categories, strict=True):
        if column in given.numeric and len(texts) > max(_FEW_CATEGORIES, len(tables[0].y) / 2):
            dropped.append(column)
        else:
            incomplete |= not set(texts).isdisjoint(MISSING)
            merge |= respellings(texts)
    numeric_gaps = (np.isnan(table.y).any() for table in tables if table.y.dtype.kind == "f")
    unlabelled = not set(labels).isdisjoint(MISSING) or any(numeric_gaps)
    missing = "drop" if unlabelled else "mean" if incomplete else "error"
    categorical = {*roles.categorical, *([roles.target] if roles.text_target else [])} - {*dropped}
    # What a test file writes otherwise is left out, to be settled for each file when it is read.
    written, tested = (file[2].model_dump(exclude_defaults=True) for file in (files[0], files[-1]))
    return {key: value for key, value in written.items() if value == tested.get(key)} | {
        "target": columns.key(roles.target),
        "drop": [
            columns.key(column) for column in sorted(dropped) if column or not settled.row_names
        ],
        "categorical": list(map(columns.key, sorted(categorical))),
        "missing": spec.missing if "missing" in spec.model_fields_set else missing,
        "merge": merge,
    }


def _by_first_rows(columns: Columns, given: Roles, spec: DatasetSpec) -> Roles:
    """Drop identifiers and dates, and make text and codes such as 02134 categorical."""
    roles = replace(given, numeric=[], categorical=[*given.categorical], dropped=[*given.dropped])
    _, batch = next(columns.batches(()), ([], []))
    for column in given.numeric if batch else []:
        cells = batch[column][:1000]
        values = to_categories(cells, {})[0] if cells.type == "string" else []
        name, values = columns.names[column] or "", [v for v in values if v not in MISSING]
        dated = all(map(_DATE_OR_TIME.match, values)) or (
            _DATE_NAME.search(name) and all(map(_DATE_NUMBER.fullmatch, values))
        )
        coded = all(map(str.isdecimal, values)) and any(re.match(r"0\d", v) for v in values)
        if _IDENTIFIER.fullmatch(name) or (values and dated):
            roles.dropped.append(column)
        elif column in columns.nominal or coded or is_text(cells, spec):
            roles.categorical.append(column)
        else:
            roles.numeric.append(column)
    return roles


def _numbers_rows(name: str, values: Vector) -> bool:
    """Such as `Passengerid`, whose name alone does not tell it from `acid` or `paid`."""
    if not _NUMBERING.search(name) or len(values) < 10 or (values % 1).any():
        return False
    packed = np.ptp(values) < 2 * len(values) and len(np.unique(values)) == len(values)
    return bool(packed or (np.diff(values) > 0).all())
