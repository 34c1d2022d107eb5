import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

import boundbench as bb


@pytest.mark.parametrize(
    "name",
    ["a1a", "agaricus.txt.train", "heart_scale", "sofia_demo.train", "svmlight_classification.txt"],
)
def test_libsvm_files_equal_scikit_learn(name, public_data):
    data, (X, y) = bb.read(public_data / name), load_svmlight_file(public_data / name)
    assert (data.X != X).nnz == 0
    assert np.array_equal(data.y, y)


@pytest.mark.parametrize(
    ("name", "shape"), [("spambase.data", (4601, 57)), ("ionosphere.csv", (351, 34))]
)
def test_a_file_with_no_header_keeps_its_first_row(name, shape, public_data):
    assert bb.read(public_data / name, target=-1).X.shape == shape


@pytest.mark.parametrize(
    ("name", "keys", "squares"),
    [
        ("Longley.dat", {"target": 0, "skip": 60}, 836424.05551),
        ("Norris.dat", {"target": 0, "skip": 60}, 26.617398529),
        ("winequality-red.csv", {"target": "quality"}, 0.4167672 * 1599),
    ],
)
def test_tables_give_their_published_residuals(name, keys, squares, public_data):
    data = bb.read(public_data / name, scale="standard", **keys)
    X = np.column_stack([data.X, np.ones(len(data.y))])
    assert np.linalg.lstsq(X, data.y)[1][0] == pytest.approx(squares, rel=2e-7)


@pytest.mark.parametrize("name", ["Longley.dat", "Norris.dat"])
def test_a_preamble_is_refused_with_the_lines_to_skip(name, public_data):
    with pytest.raises(bb.InputError, match="`skip: 60`"):
        bb.read(public_data / name, target=0)


def test_missing_cells_are_named_then_dropped_or_filled(public_data):
    path = public_data / "breast-cancer-wisconsin.data"
    with pytest.raises(bb.InputError, match=r"line 24, column 6.*missing: drop.*missing: mean"):
        bb.read(path, target=-1)
    assert len(bb.read(path, target=-1, missing="drop").y) == 699 - 16
    assert "filled 16" in bb.read(path, target=-1, missing="mean").record["transformations"]


def test_more_than_two_classes_need_a_positive_one(public_data):
    path = public_data / "svmlight_classification.txt"
    with pytest.raises(bb.InputError, match=r"1.0, 2.0, 3.0, 4.0.*`positive:`"):
        bb.read(path).signs()
    assert bb.read(path, positive=2).signs()[0].tolist() == [-1, 1, -1, -1, -1, 1]
