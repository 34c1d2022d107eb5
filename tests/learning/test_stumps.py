from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from learning.learning_samples import all_stumps, samples
from scipy.sparse import csr_array

import boundbench as bb
from boundbench.learning.loop import play
from boundbench.learning.stumps import StumpLearner


def assert_every_round_is_exact(X, y, stored, log_multiplier, rounds):
    wrong = all_stumps(X) != y
    margins, before = np.zeros(len(y)), np.zeros(len(y))
    rate = log_multiplier / 2 if log_multiplier else 1
    for step in islice(play(StumpLearner(stored, y), margins, log_multiplier), rounds):
        weights = np.exp(-rate * (before - before.min()))
        weights /= weights.sum()
        assert step.weighted_error == pytest.approx((wrong @ weights).min(), abs=1e-11)
        assert step.weighted_error == pytest.approx(weights @ (step.hypothesis(X) != y), abs=1e-12)
        before = margins.copy()


@settings(max_examples=150)
@given(samples(), st.sampled_from([np.asarray, csr_array]), st.sampled_from([None, 0.4, 3.0]))
def test_the_stump_of_each_round_equals_brute_force(sample, store, log_multiplier):
    X, y = sample
    assert_every_round_is_exact(X, y, store(X), log_multiplier, 40)


@pytest.mark.parametrize("log_multiplier", [None, 0.1])
def test_skipping_blocks_stays_exact_on_noise(log_multiplier):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(700, 3)).round(2), rng.choice([-1.0, 1.0], 700)
    assert_every_round_is_exact(X, y, X, log_multiplier, 600)


def test_words_that_occur_once_stay_exact():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 200)) * (rng.random((30, 200)) < 0.02), rng.choice([-1.0, 1.0], 30)
    assert_every_round_is_exact(X, y, csr_array(X), None, 100)
    dense, sparse = (bb.boost(Z, y, "adaboost", 100) for Z in (X, csr_array(X)))
    assert dense.hypotheses == sparse.hypotheses


@given(samples())
def test_dense_and_sparse_rows_give_the_same_model(sample):
    X, y = sample
    stored = csr_array(np.ones(X.shape))
    stored.data[:] = X.ravel()  # with its zeros stored
    dense, *others = (bb.boost(Z, y, "adaboost", 15) for Z in (X, csr_array(X), stored))
    for sparse in others:
        assert sparse.hypotheses == dense.hypotheses
        np.testing.assert_allclose(sparse.decision_function(stored), dense.decision_function(X))


@pytest.mark.parametrize("low", [1.0, -1.0, 0.0, -5e-324, 1e59])
def test_adjacent_floats_are_told_apart(low):
    X = np.array([[low], [np.nextafter(low, np.inf)]])
    assert bb.boost(X, [0, 1], "adaboost", 1).predict(X).tolist() == [0, 1]


def test_wide_sparse_data_is_never_made_dense():
    rows = 20_000
    X = csr_array((np.ones(rows), np.arange(rows) % 3 * 10**6, np.arange(rows + 1)))
    y = np.arange(rows) % 3 == 1
    model = bb.boost(X, y)
    assert model.hypotheses == ((10**6, 0.5, 1),)
    assert (model.predict(X) == y).all()
