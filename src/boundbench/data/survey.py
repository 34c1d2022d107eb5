"""Propose the keys that a table needs, for a user to see and change."""

import re
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from boundbench.data.cells import MISSING, is_text, to_categories
from boundbench.data.columns import assign_roles
from boundbench.data.spec import DatasetSpec
from boundbench.data.table import read_table
from boundbench.data.tabular import open_columns

_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|index|unnamed: 0)|.*[a-z]I[dD]")
_DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d|\d\d?:\d\d")
_FEW_CATEGORIES = 20  # beyond this, a text column whose values seldom repeat identifies rows


def column_keys(spec: DatasetSpec) -> dict[str, Any]:
    """`target`, `drop`, `categorical` and `missing`, with what the spec already asks for."""
    columns = open_columns(spec.files()[0], spec)
    unnamed = [column for column, name in enumerate(columns.names) if name == ""]
    roles = assign_roles(columns, spec, also_dropped=unnamed)
    first = next(columns.batches)
    numeric: list[int] = []
    text: list[int] = []
    useless = [*roles.dropped]
    for column in roles.numeric:
        cells = first[1][column]
        values = to_categories(cells[:1000])[0] if pa.types.is_string(cells.type) else []
        dated = [_DATE_OR_TIME.match(value) for value in values if value not in MISSING]
        if _IDENTIFIER.fullmatch(columns.names[column] or "") or (dated and all(dated)):
            useless.append(column)
        else:
            (text if is_text(values) else numeric).append(column)
    encoded = [*roles.categorical, *text]
    table = read_table(
        replace(columns, batches=chain([first], columns.batches)),
        replace(roles, numeric=numeric, categorical=encoded),
        spec.model_copy(update={"missing": "drop"}),
    )
    gaps = np.isnan(table.numbers).sum(axis=0)
    empty = gaps == len(table.y)
    useless += [column for column, blank in zip(numeric, empty, strict=True) if blank]
    incomplete = gaps[~empty].any()
    for column, (values, _) in zip(encoded, table.categories, strict=True):
        if column in text and len(values) > max(_FEW_CATEGORIES, len(table.y) / 2):
            useless.append(column)
        else:
            incomplete |= np.isin(values, MISSING).any()
    unlabelled = np.isin(table.y, MISSING) if table.y.dtype.kind == "U" else np.isnan(table.y)
    missing = "drop" if unlabelled.any() else "mean" if incomplete else "error"
    categorical = {*encoded, *[roles.target] * roles.text_target}.difference(useless)
    return {
        "target": columns.key(roles.target),
        "drop": list(map(columns.key, sorted(useless))),
        "categorical": list(map(columns.key, sorted(categorical))),
        "missing": spec.missing if "missing" in spec.model_fields_set else missing,
    }
