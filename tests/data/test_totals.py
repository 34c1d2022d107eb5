"""Rows of totals are found wherever a spreadsheet puts them, and ordinary rows are not."""

import numpy as np
import pytest

import boundbench as bb

DRAWS = {
    "amounts": lambda rng, shape: rng.lognormal(3, 1, shape).round(2),
    "refunds": lambda rng, shape: rng.normal(20, 12, shape).round(2),
    "counts": lambda rng, shape: rng.poisson(3, shape).astype(float),
}
ROWS = DRAWS["amounts"](np.random.default_rng(0), (24, 3))


def plain(rows, label="shop"):
    return [(label, row) for row in rows]


def total(rows, label="Total"):
    return [(label, rows.sum(axis=0))]


def subtotals(groups, label="North Total", above=False):
    pairs = ([plain(group), total(group, label)] for group in groups)
    return [row for pair in pairs for part in pair[:: -1 if above else 1] for row in part]


@pytest.fixture
def refused(tmp_path):
    """The label of the row that is named, or None if the table is read."""

    def read(rows, digits=6):
        lines = [",".join([label, *(f"{x:.{digits}f}" for x in row)]) for label, row in rows]
        (path := tmp_path / "sales.csv").write_text("\n".join(lines))
        try:
            bb.read(path, target=-1, drop=0, header=False, skip=0, decimal=".")
        except bb.InputError as error:
            line, _ = str(error).split("line ")[1].split(" holds the sums")
            return rows[int(line) - 1][0]
        return None

    return read


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
@pytest.mark.parametrize("label", ["North Total", "Zwischensumme", ""])
@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("sizes", [(12, 9), (6, 1, 7, 8, 1), (3000, 20), (6,) * 60])
def test_subtotals(refused, draw, label, above, sizes):
    rng = np.random.default_rng(0)
    groups = [draw(rng, (size, 3)) for size in sizes]
    assert refused(subtotals(groups, label, above) + total(np.vstack(groups), label)) == label


SHEETS = {
    "a mean": [*plain(ROWS), ("Average", ROWS.mean(axis=0))],
    "a total and a mean": [*plain(ROWS), *total(ROWS), ("Average", ROWS.mean(axis=0))],
    "all on top": total(ROWS) + subtotals(np.split(ROWS, 4), above=True),
    "the last group open": subtotals(np.split(ROWS, 4))[:-1],
    "nested pairs": [r for s in np.split(ROWS, 6) for r in subtotals(np.split(s, 2)) + total(s)],
    "an unknown word": plain(ROWS) + total(ROWS, "Yhteensä"),
    "the same on top": total(ROWS, "Yhteensä") + plain(ROWS),
    "either sign": plain(SIGNED := np.random.default_rng(0).normal(size=(400, 6)))
    + total(SIGNED, "x"),
}


@pytest.mark.parametrize("sheet", SHEETS)
def test_other_layouts(refused, sheet):
    assert refused(SHEETS[sheet]) not in (None, "shop")


def test_sums_of_numbers_that_are_shown_rounded(refused):
    groups = np.random.default_rng(0).uniform(0.5, 9, (4, 6, 3))
    assert refused(subtotals(groups), digits=0)


@pytest.mark.parametrize("columns", [2, 3, 10])
def test_ordinary_rows_are_left_alone(refused, columns):
    rng = np.random.default_rng(columns)
    words = ["Good", "Average", "Poor", "Total", "All"]
    for draw in (*DRAWS.values(), lambda rng, shape: rng.integers(0, 2, shape)):
        for count in range(40, 60):
            rows = zip(rng.choice(words, count), draw(rng, (count, columns)), strict=True)
            assert refused(list(rows)) is None
    for series in (2.0 ** np.arange(14), 2.0 ** -np.arange(14), np.tile([1, 2, 3], 20)):
        assert refused(plain(np.tile(series[:, None], columns)), digits=14) is None
