import numpy as np
import pytest
from scipy.sparse import csr_array

from boundbench.reference.gram import column_gram


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("done", [0, 1, 7, 8, 16, 17, 39, 40])
def test_a_gram_matrix_is_extended_from_its_first_columns(form, centred, done):
    rng = np.random.default_rng(done)
    X, weights = rng.normal(2, 1, (200, 50)), rng.integers(0, 4, 200) / 300
    columns = rng.permutation(50)[:40]
    rows = X[:, columns] - centred * np.average(X[:, columns], axis=0, weights=weights)
    expected = rows.T * weights @ rows
    found = column_gram(form(X), weights, columns, centred, expected[:done, :done])
    assert found == pytest.approx(expected, abs=1e-12)
