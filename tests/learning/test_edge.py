import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learning.learning_samples import XOR, all_stumps, majority_sample, samples
from scipy.optimize import linprog
from scipy.sparse import csr_array

import boundbench as bb


def full_program(X, y):
    """min over p of max over stumps of half the correlation."""
    M = all_stumps(X) * y
    rows = np.column_stack([M, -np.ones(len(M))])
    cost = np.append(np.zeros(len(y)), 0.5)
    return linprog(cost, rows, np.zeros(len(M)), [np.append(np.ones(len(y)), 0)], [1]).fun


@given(samples(most_rows=50), st.sampled_from([np.asarray, csr_array]))
def test_the_bracket_closes_on_the_full_program(sample, store):
    X, y = sample
    edge = bb.best_edge(store(X), y)
    assert edge.lower - 1e-12 <= full_program(X, y) <= edge.upper + 1e-12
    assert edge.upper - edge.lower <= 1e-8


@pytest.mark.parametrize(("rows", "voters"), [(500, 3), (20_000, 3), (5000, 5)])
def test_a_majority_of_k_stumps_has_the_edge_one_over_2k(rows, voters):
    edge = bb.best_edge(*majority_sample(rows, voters=voters))
    assert edge.lower <= 1 / (2 * voters) <= edge.upper <= edge.lower + 1e-8


def test_xor_has_no_edge():
    edge = bb.best_edge(*XOR)
    assert edge.lower == 0 <= edge.upper < 1e-11


def test_a_search_cut_short_still_brackets():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 3)), rng.choice([-1, 1], 150)
    edge = bb.best_edge(X, y, effort=1e-9)
    assert edge.programs == 1
    assert edge.lower <= full_program(X, y) < edge.upper - 1e-4
    assert (all_stumps(X) @ (y * edge.weights)).max() / 2 == pytest.approx(edge.upper)


def test_spambase_has_equal_rows_with_opposite_labels(public_data):
    data = bb.read(public_data / "spambase.data", target=-1)
    edge = bb.best_edge(data.X, data.y)
    assert (edge.programs, np.count_nonzero(edge.weights)) == (0, 2)
    assert edge.upper < 1e-11
