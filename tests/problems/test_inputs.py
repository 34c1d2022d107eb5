"""Arrays of any kind give the right result or an error, and cannot change under a certificate."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import transcription as plain
from scipy import sparse

import boundbench as bb

X, Y = plain.sample("hinge", rows=119, features=5)
SVM = {"loss": "hinge", "penalty": "l2", "lam": 0.05, "radius": 2}


def changed(form=sparse.csr_matrix, **parts):
    matrix = form(X)
    for name, change in parts.items():
        setattr(matrix, name, change(getattr(matrix, name)))
    return matrix


def cast(dtype):
    return lambda array: array.astype(dtype)


def unsorted_with_repeats():
    rows = sparse.csr_array(X[:, ::-1])
    parts = np.repeat(rows.data / 2, 2), np.repeat(4 - rows.indices, 2), 2 * rows.indptr
    return sparse.csr_array(parts, shape=X.shape)


def unaligned():
    array = np.ndarray(X.shape, buffer=bytearray(X.nbytes + 1), offset=1)
    array[:] = X
    return array


FORMS = {
    "wide indices": lambda: changed(indices=cast("int64")),
    "wide indptr": lambda: changed(indptr=cast("int64")),
    "narrow, unsigned": lambda: changed(indices=cast("uint8"), indptr=cast("int16")),
    "big-endian": lambda: changed(indices=cast(">i4"), data=cast(">f8")),
    "columns": lambda: changed(sparse.csc_matrix, indices=cast("int64")),
    "lists": lambda: sparse.lil_matrix(X),
    "unsorted with repeats": unsorted_with_repeats,
    "matrix": lambda: X.view(np.matrix),
    "empty mask": lambda: np.ma.array(X, mask=False),
    "big-endian dense": lambda: X.astype(">f8"),
    "objects": lambda: X.astype(object),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_dense_results(form):
    problems = [bb.Problem(rows, Y, **SVM) for rows in (FORMS[form](), X)]
    for solver in ("gd", "sgd"):
        ours, dense = (bb.solve(problem, solver, steps=300).point for problem in problems)
        assert ours == pytest.approx(dense, abs=1e-9)
    assert bb.certify(problems[0]).lower == pytest.approx(bb.certify(problems[1]).lower)


@pytest.mark.parametrize(
    "broken",
    [
        lambda: changed(indices=lambda at: at + 1),
        lambda: changed(indices=lambda at: at - 1),
        lambda: changed(indices=lambda at: at[:-1]),
        lambda: changed(indices=cast(float)),
        lambda: changed(indptr=lambda at: at[:-1]),
        lambda: changed(indptr=lambda at: np.where(np.arange(at.size) == 3, 10**6, at)),
        lambda: changed(sparse.csc_matrix, indices=lambda at: at + 10**6),
        lambda: changed(sparse.coo_matrix, row=lambda at: at + 10**6),
    ],
)
def test_a_damaged_sparse_matrix_is_refused(broken):
    with pytest.raises(bb.InputError, match="not a valid sparse matrix"):
        bb.Problem(broken(), Y, **SVM)


@pytest.mark.parametrize("name", ["X", "y", "weights"])
@pytest.mark.parametrize("loss", ["squared", "hinge"])
def test_a_mask_is_not_dropped(name, loss):
    given = {"X": X, "y": Y, "weights": np.ones(len(Y))}
    given[name] = np.ma.array(given[name])
    given[name][7] = np.ma.masked
    with pytest.raises(bb.InputError, match=f"{name} has masked entries"):
        bb.Problem(**given, loss=loss, radius=1)


def test_a_row_of_weight_zero_does_not_count():
    weights = np.append(np.ones(len(Y)), 0)
    padded = bb.Problem(np.vstack([X, np.full(5, 1e9)]), np.append(Y, 1), weights=weights, **SVM)
    without = bb.Problem(X, Y, **SVM)
    for solver in ("gd", "sgd"):
        runs = [bb.solve(problem, solver, steps=10**4) for problem in (padded, without)]
        assert runs[0].constants[:7] == pytest.approx(runs[1].constants[:7])
        assert runs[0].value == pytest.approx(runs[1].value, abs=0.01)


def test_a_change_beside_far_larger_numbers_is_noticed():
    rows = np.random.default_rng(0).normal(size=(len(Y), 9))
    rows[:, 0] = 1.7e18  # nanoseconds
    problem = bb.Problem(rows, Y, **SVM)
    rows[:, 8] *= 3
    with pytest.raises(bb.InputError, match="X has changed"):
        bb.certify(problem)


def test_labels_are_copied():
    y = Y.copy()
    problem = bb.Problem(X, y, loss="squared", radius=1)
    reference = bb.certify(problem)
    y *= 0.5
    assert bb.judge(bb.solve(problem, "gd", steps=10**4), reference).verdict == "holds"


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("where", "factor"), [(slice(None), 3), (slice(None), -1), (11, -1)])
def test_a_change_to_the_rows_is_noticed(store, where, factor):
    rows = store(X + 1e-3)
    problem = bb.Problem(rows, Y, **SVM)
    reference, run = bb.certify(problem), bb.solve(problem, "gd", steps=10)
    (rows.data if sparse.issparse(rows) else rows)[where] *= factor
    for use in (lambda: bb.judge(run, reference), lambda: bb.certify(problem)):
        with pytest.raises(bb.InputError, match="X has changed"):
            use()


def test_later_damage_to_indices_reaches_no_kernel():
    rows = sparse.csr_array(X)
    problem = bb.Problem(rows, Y, **SVM)
    before = bb.solve(problem, "sgd", steps=300).point
    rows.indices += 10**9
    assert bb.solve(problem, "sgd", steps=300).point.tolist() == before.tolist()


def test_a_change_to_what_a_function_reads_is_noticed():
    centre = np.ones(2)
    f = bb.Function(lambda w: np.sum((w - centre) ** 2), lambda w: 2 * (w - centre), 2, L=2)
    problem = bb.Problem(objective=f, radius=1)
    reference = bb.certify(problem)
    centre *= 3
    with pytest.raises(bb.InputError, match="other answers"):
        bb.judge(bb.solve(problem, "gd", steps=100), reference)


@pytest.mark.parametrize("known", [{}, {"G": 9}, {"G": 9, "steps": len(Y)}])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_stored_learner_continues_its_run(known, clone):
    whole, resumed = (bb.OnlineLearner(5, **SVM, **known) for _ in range(2))
    for t, (x, y) in enumerate(zip(X, Y, strict=True)):
        resumed = clone(resumed) if t in (0, 50) else resumed
        assert resumed.learn(x, y) == whole.learn(x, y)
    assert resumed.verdict() == whole.verdict()


def test_dates_and_durations_are_not_taken_for_numbers():
    waits = pd.Series(pd.to_timedelta([1, None, 3], unit="D"))
    frame = pd.DataFrame({"x": [1.0, 2, 3], "wait": waits})
    for rows, y in [(frame[["x"]], waits), (frame, [1, 2, 3]), (frame[["wait"]].values, [1, 2, 3])]:
        with pytest.raises(bb.InputError, match="dates or durations"):
            bb.Problem(rows, y, loss="squared", radius=1)


@pytest.mark.parametrize("positive", [2**53, 2**53 + 1])
def test_labels_that_are_equal_as_floats_are_told_apart(positive):
    problem = bb.Problem(X[:2], [2**53, 2**53 + 1], positive=positive, **SVM)
    assert problem.labels[-1] == positive


def test_ragged_labels_are_refused():
    with pytest.raises(bb.InputError, match="one label for each row"):
        bb.Problem(X[:2], [[1], [1, 2]], **SVM)
