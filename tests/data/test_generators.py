import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boundbench as bb
from boundbench.data.generators import planted
from boundbench.data.load import draw, load
from boundbench.data.spec import DatasetSpec

densities = st.sampled_from([1, 0.6, 0.1])


def dense(X):
    return X.toarray() if hasattr(X, "toarray") else X


@given(st.integers(1, 40), densities, st.floats(0, 0.99), st.integers(0, 99))
def test_svm_rows_are_short_and_come_just_up_to_the_margin(features, density, margin, seed):
    spec = DatasetSpec(generate="svm", features=features, density=density, margin=margin)
    data, w = load(spec, seed), planted(spec, seed)
    distances = data.y * (data.X @ w)
    assert np.linalg.norm(w) == pytest.approx(1)
    assert np.linalg.norm(dense(data.X), axis=1).max() <= 1
    assert distances.min() >= margin
    assert distances.min() < margin + 0.02 or spec.stored_per_row == 1


@pytest.mark.parametrize("kind", ["svm", "majority"])
def test_noise_flips_that_share_of_the_labels(kind):
    clean, noisy = (bb.generate(kind, rows=40_000, noise=noise) for noise in (0, 0.1))
    assert np.array_equal(clean.X, noisy.X)
    assert np.mean(clean.y != noisy.y) == pytest.approx(0.1, abs=0.006)


@given(st.integers(2, 20), st.floats(1, 1e6))
def test_dense_least_squares_has_exactly_its_condition(features, condition):
    X = bb.generate("least_squares", rows=50, features=features, condition=condition).X
    assert np.linalg.cond(X) ** 2 == pytest.approx(condition, rel=1e-8)
    assert np.linalg.norm(X, axis=1).max() <= 1


@pytest.mark.parametrize("density", [1, 0.6, 0.2])
def test_drawn_least_squares_rows_follow_the_condition_and_the_noise(density):
    spec = DatasetSpec(
        generate="least_squares", features=10, condition=10, noise=0.1, density=density
    )
    data = draw(spec, 3, 100_000, "a")
    assert np.linalg.cond(dense(data.X)) ** 2 == pytest.approx(10, rel=0.05)
    assert np.std(data.y - data.X @ planted(spec, 3)) == pytest.approx(0.1, rel=0.02)


@given(st.sampled_from([1, 3, 7]), densities, st.booleans())
def test_majority_labels_are_the_vote_of_the_first_features(voters, density, boolean):
    data = bb.generate("majority", features=30, voters=voters, density=density, boolean=boolean)
    X = dense(data.X)
    assert np.array_equal(data.y, np.sign(np.where(X[:, :voters] > 0, 1, -1).sum(axis=1)))
    assert set(np.unique(X)) == {0, 1} if boolean else -1 <= X.min() < -0.9 < 0.9 < X.max() <= 1


def test_sparse_rows_have_their_density_and_reach_every_column():
    X = bb.generate("svm", rows=3000, features=1000, density=0.02).X
    assert X.has_canonical_format
    assert X.nnz == 3000 * 20
    assert len(np.unique(X.indices)) == 1000


def test_streams_are_repeatable_and_independent_and_share_the_truth():
    spec = DatasetSpec(generate="svm", margin=0.3, scale="standard")
    a, again, b = (draw(spec, 1, 5000, stream) for stream in "aab")
    assert np.array_equal(a.X, again.X)
    assert abs(np.corrcoef(a.X[:, 0], b.X[:, 0])[0, 1]) < 0.06
    assert (b.y * (b.X @ planted(spec, 1))).min() >= 0.3
    assert not np.array_equal(planted(spec, 1), planted(spec, 2))


def test_only_unscaled_boolean_rows_are_known_to_lie_on_the_cube():
    assert DatasetSpec(generate="majority", boolean=True).on_boolean_cube
    assert not DatasetSpec(generate="majority", boolean=True, scale="unit_rows").on_boolean_cube
    assert not DatasetSpec(generate="majority").on_boolean_cube


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("blobs", {}, "'svm', 'least_squares' or 'majority'"),
        ("svm", {"row": 5}, "unknown key 'row'"),
        ("svm", {"rows": 0}, "rows=0"),
        ("svm", {"condition": 10}, "`condition` does not apply to svm"),
        ("svm", {"noise": 0.7}, "at most 0.5"),
        ("svm", {"rows": 1e8, "features": 1000}, "beyond the limit"),
        ("svm", {"density": 0.5, "scale": "standard"}, "max_abs"),
        ("svm", {"rows": 3, "test_fraction": 0.01}, "no test rows"),
        ("majority", {"voters": 4}, "odd"),
        ("svm", {"builtin": "iris"}, "exactly one"),
    ],
)
def test_bad_keys_are_refused(kind, keys, message):
    with pytest.raises(bb.InputError, match=message):
        bb.generate(kind, **keys)
