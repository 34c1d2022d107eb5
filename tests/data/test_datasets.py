import bz2
import gzip
import lzma
import subprocess
import sys

import numpy as np
import pytest
from sklearn.preprocessing import MaxAbsScaler, Normalizer, StandardScaler

import boundbench as bb
from boundbench.data.load import load
from boundbench.data.scaling import scale
from boundbench.data.sizes import estimate_size
from boundbench.data.spec import DatasetSpec
from boundbench.data.store import open_dataset, save
from boundbench.hashing import derive_seed
from boundbench.study.load import load_study
from boundbench.study.starter import starter_study


def dense(X):
    return X.toarray() if hasattr(X, "toarray") else X


@pytest.mark.parametrize(
    ("step", "scaler", "density"),
    [
        ("standard", StandardScaler, 1),
        ("max_abs", MaxAbsScaler, 1),
        ("max_abs", MaxAbsScaler, 0.1),
        ("unit_rows", Normalizer, 1),
        ("unit_rows", Normalizer, 0.1),
    ],
)
def test_scaling_equals_scikit_learn_fitted_to_the_training_rows(step, scaler, density):
    raw = bb.generate("majority", rows=40, features=50, density=density, test_fraction=0.5)
    scaled = scale(raw, [step])
    fitted = scaler().fit(raw.X)
    assert dense(scaled.X) == pytest.approx(dense(fitted.transform(raw.X)))
    assert dense(scaled.X_test) == pytest.approx(dense(fitted.transform(raw.X_test)))
    assert scaled.record["transformations"] == f"scaled by {step}"


def test_a_constant_column_becomes_zero_and_a_zero_row_stays_zero():
    X = np.array([[0.1, 1], [0.1, 2], [0.1, 3]])
    scaled = scale(bb.Dataset(X, np.arange(3.0)), ["standard", "unit_rows"])
    assert scaled.X.tolist() == [[0, -1], [0, 0], [0, 1]]


@pytest.mark.parametrize("unit", [1e-30, 1, 2.0**80])
def test_rounding_is_not_scaled_up_to_a_feature_or_a_row(unit):
    X = unit * np.array([[0.3, 0.1], [0.1 + 0.2, 0.2], [0.3, 0.3]])
    scaled = scale(bb.Dataset(X, np.arange(3.0)), ["standard", "unit_rows"])
    assert scaled.X.tolist() == [[0, -1], [0, 0], [0, 1]]
    assert scale(bb.Dataset(X, np.arange(3.0)), ["max_abs"]).X[:, 0] == pytest.approx(1)


def test_a_constant_column_with_filled_gaps_becomes_zero(write):
    path = write("a,b,y\n?,1,1\n" + "0.1,1,0\n0.1,2,1\n" * 20_000)
    assert not bb.read(path, target="y", missing="mean", scale="standard").X[:, 0].any()


@pytest.mark.parametrize("offset", [1.7e9, 1e15])
def test_a_small_spread_on_a_large_offset_is_kept(offset):
    X = offset + np.array([[0.0], [2.0]])
    assert scale(bb.Dataset(X, np.arange(2.0)), ["standard"]).X.tolist() == [[-1], [1]]


@pytest.mark.parametrize("value", [True, np.True_, "0_17", "1:30.0", 10**400])
@pytest.mark.parametrize("key", ["rows", "noise", "condition"])
def test_a_number_key_takes_only_numbers(key, value):
    with pytest.raises(bb.InputError):
        bb.generate("least_squares", **{key: value})


def test_a_tilde_starts_a_home_folder_or_a_name(write, tmp_path, monkeypatch):
    write("x,y\n1,2\n", "~data.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for path in ("~data.csv", "~/~data.csv"):
        assert bb.read(path, target="y").y.tolist() == [2]


def test_a_split_keeps_each_row_once_with_its_label_and_follows_the_seed(write):
    path = write("".join(f"{row},{-row}\n" for row in range(100)))
    data, again, other = (bb.read(path, seed, target=1, test_fraction=0.3) for seed in (0, 0, 1))
    assert sorted([*data.X[:, 0], *data.X_test[:, 0]]) == list(range(100))
    assert np.array_equal(data.X_test[:, 0], -data.y_test)
    assert len(data.y_test) == 30
    assert data.y.tolist() == again.y.tolist() != other.y.tolist()


@pytest.mark.parametrize("name", ["breast_cancer", "diabetes", "digits", "iris", "wine"])
def test_bundled_sets_have_their_stated_size(name):
    assert bb.read(builtin=name).X.shape == estimate_size(DatasetSpec(builtin=name))[:2]


def test_the_record_gives_the_label_mapping_and_the_majority_baseline():
    record = bb.read(builtin="breast_cancer", positive=0).record
    assert record["labels"] == "1 → −1, 0 → +1"
    assert record["majority_error"] == pytest.approx(212 / 569)


@pytest.mark.parametrize("text", ["1 1:2\n-1 3:4\n1 2:5\n", "a,y\n1,é\n2,b\n3,b\n"])
def test_a_stored_dataset_comes_back_mapped(text, write, tmp_path):
    path = write(text)
    data = bb.read(path, test_file=path, **({"target": "y"} if "y" in text else {}))
    save(data, tmp_path / "store")
    back = open_dataset(tmp_path / "store")
    for part in ("X", "y", "X_test", "y_test"):
        assert np.array_equal(dense(getattr(back, part)), dense(getattr(data, part)))
    assert back.record == data.record
    values = back.X if isinstance(back.X, np.ndarray) else back.X.data
    assert not values.flags.owndata


def test_a_dumped_entry_gives_the_same_data():
    spec = DatasetSpec(generate="svm", rows="1e2", scale="none")
    assert np.array_equal(load(DatasetSpec(**spec.model_dump()), 0).X, load(spec, 0).X)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet", "a.npz", "a.svm"])
def test_a_size_is_estimated_without_heavy_imports(name, tmp_path):
    import pandas as pd
    from sklearn.datasets import dump_svmlight_file

    data, path = bb.generate("svm", rows=8000, features=10), tmp_path / name
    frame = pd.DataFrame(data.X).add_prefix("x").assign(y=data.y)
    {
        ".parquet": lambda: frame.to_parquet(path),
        ".npz": lambda: np.savez(path, X=data.X, y=data.y),
        ".svm": lambda: dump_svmlight_file(data.X, data.y, str(path), zero_based=False),
    }.get(path.suffix, lambda: frame.to_csv(path, index=False))()
    code = (
        "import sys; from boundbench.data.spec import DatasetSpec as S;"
        "from boundbench.data.sizes import estimate_size;"
        "print(*estimate_size(S(file=sys.argv[1])));"
        "assert not {'numba', 'pandas', 'scipy', 'sklearn'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert list(map(int, printed.split())) == pytest.approx([8000, 10, 80_000], rel=0.05)


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_the_size_of_a_well_compressed_file_is_estimated(tmp_path, suffix, library):
    block = "".join(f"{row % 997},{row % 2}\n" for row in range(50_000)).encode()
    (path := tmp_path / f"rows.csv.{suffix}").write_bytes(library.compress(block) * 200)
    assert estimate_size(DatasetSpec(file=path))[0] == pytest.approx(10**7, rel=0.1)


def test_python_gives_the_rows_of_a_study(write, tmp_path):
    path = write("x,y\n" + "".join(f"{row},{row % 2}\n" for row in range(200)), "my loans.csv")
    (tmp_path / "s.yaml").write_text(starter_study(path, "y", tmp_path))
    ((name, spec),) = load_study(tmp_path / "s.yaml").study.datasets.items()
    studied = load(spec.relative_to(tmp_path), derive_seed(3, "dataset", name))
    data = bb.read(path, seed=3, target="y", test_fraction=0.2, scale=spec.scale)
    assert np.array_equal(data.X_test, studied.X_test)
    blobs = load(DatasetSpec(generate="svm"), derive_seed(3, "dataset", "blobs"))
    assert np.array_equal(bb.generate("svm", seed=3, name="blobs").X, blobs.X)
