"""Rows of totals are found wherever a spreadsheet puts them, and ordinary rows are not."""

import numpy as np
import pytest

import boundbench as bb
from boundbench.data.totals import rows_of_totals

DRAWS = {
    "amounts": lambda rng, shape: rng.lognormal(3, 1, shape).round(2),
    "refunds": lambda rng, shape: rng.normal(20, 12, shape).round(2),
    "counts": lambda rng, shape: rng.poisson(3, shape).astype(float),
}


def with_totals(groups, above=False):
    """The rows, and which of them are totals."""
    order = -1 if above else 1
    rows = [[(row, False) for row in group] + [(group.sum(axis=0), True)] for group in groups]
    return [pair for group in rows for pair in group[::order]]


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("grand", [False, True])
@pytest.mark.parametrize("sizes", [(12, 9), (5, 1, 7, 3, 1), (3000, 4000, 20), (4,) * 30])
def test_subtotals(draw, above, grand, sizes):
    rng = np.random.default_rng(0)
    groups = [draw(rng, (size, 3)) for size in sizes]
    rows = with_totals(groups, above) + [(np.vstack(groups).sum(axis=0), True)] * grand
    found = rows_of_totals([np.array([row for row, _ in rows])])
    assert found and all(rows[at][1] for at in found)


@pytest.mark.parametrize("above", [False, True])
def test_one_total_of_numbers_of_either_sign(above):
    rows = with_totals([np.random.default_rng(0).normal(size=(400, 6))], above)
    assert rows_of_totals([np.array([row for row, _ in rows])]) == [0 if above else 400]


@pytest.mark.parametrize("columns", [1, 2, 3, 10])
def test_ordinary_rows_are_left_alone(columns):
    rng = np.random.default_rng(columns)
    draws = [*DRAWS.values(), lambda rng, shape: rng.integers(0, 2, shape).astype(float)]
    tables = [draw(rng, (rows, columns)) for draw in draws for rows in range(30, 130)]
    levels = np.tile([1.0, 2.0, 3.0], 20)
    tables += [np.tile(column[:, None], columns) for column in (levels, np.arange(50.0))]
    assert not any(rows_of_totals([table]) for table in [*tables, np.ones((50, columns))])


def test_a_file_with_subtotals_is_refused_at_the_first(tmp_path):
    groups = np.random.default_rng(0).integers(1, 500, (3, 4, 2))
    lines = [f"{'Total' if total else 'shop'},{x},{y}" for (x, y), total in with_totals(groups)]
    (path := tmp_path / "sales.csv").write_text("\n".join(["name,x,y", *lines]))
    with pytest.raises(bb.InputError, match="line 6 holds the sums"):
        bb.read(path, target="y", drop="name")
