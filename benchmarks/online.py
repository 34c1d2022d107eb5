"""OGD beside Vowpal Wabbit and River: hinge loss, one pass, the loss paid before each update."""

import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

from river import linear_model, optim
from scipy.sparse import csr_array, issparse
from vowpalwabbit import Workspace

import boundbench as bb
from benchmarks.peers import RADIUS
from benchmarks.problems import dense
from benchmarks.public import public_sets
from benchmarks.timing import Measurement, one_core, race


def ours(X, y):
    run = bb.solve(bb.Problem(X, y, loss="hinge", radius=RADIUS), "ogd", steps=len(y))
    assert run.fault is None and run.linearised_regret <= run.bound
    return run.value


def unconfined(X, y):
    """The peers have no ball. Out of reach of ours, the same steps must give their results."""
    problem = bb.Problem(X, y, loss="hinge", radius=1e6 * RADIUS)
    return bb.solve(problem, "ogd", steps=len(y), step_scale=1e-6)


def ours_one_at_a_time(rows, labels):
    learner = bb.OnlineLearner(len(rows[0]), RADIUS, G=1, steps=len(labels))
    for x, y in zip(rows, labels, strict=True):
        learner.learn(x, y)
    return learner.paid / learner.rounds


def river(rows, labels, step_size):
    """Only `learn_one` is timed: River would need a second call to tell what it paid."""
    model = linear_model.LogisticRegression(
        optim.SGD(step_size), loss=optim.losses.Hinge(), intercept_lr=0
    )
    for x, y in zip(rows, labels, strict=True):
        model.learn_one(x, y > 0)
    return model


def wabbit(folder, step_size):
    options = f"--sgd --power_t 0 -l {step_size} --noconstant --loss_function hinge --quiet"
    options += " --min_prediction=-1e9 --max_prediction 1e9"  # or it clips what it pays
    workspace = Workspace(f"-d {folder}/rows.vw --cache_file {folder}/cache {options}")
    paid = workspace.get_sum_loss() / workspace.get_weighted_examples()
    workspace.finish()
    return paid


def as_dicts(X):
    """Each row's non-zeros."""
    X = csr_array(X)
    columns, values, starts = X.indices.tolist(), X.data.tolist(), X.indptr.tolist()
    return [dict(zip(columns[a:b], values[a:b], strict=True)) for a, b in pairwise(starts)]


def step_for(y):
    return 2 * RADIUS / len(y) ** 0.5


def beside_wabbit(name, X, y):
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "rows.vw").open("w") as file:
            for x, label in zip(as_dicts(X), y.tolist(), strict=True):
                print(f"{label:g} |", *(f"{j}:{v:.7g}" for j, v in x.items()), file=file)
        wabbit(folder, step_for(y))  # writes its cache
        with one_core():  # it reads in a second thread, and is faster with both on one core
            a, b = race(partial(ours, X, y), partial(wabbit, folder, step_for(y)))
    assert abs(unconfined(X, y).value - b.result) < 1e-4  # it works in float32
    remark = f"mean loss {a.result:.4f} and {b.result:.4f}"
    return Measurement(f"OGD over an array, {name}", a, "Vowpal Wabbit", b, 10, remark)


def beside_river(name, X, y):
    labels = y.tolist()
    peer = partial(river, as_dicts(X), labels, step_for(y))
    whole, theirs = race(partial(ours, X, y), peer)
    run, found = unconfined(X, y), theirs.result.weights
    weights = [found.get(j, 0.0) for j in range(X.shape[1])]
    assert abs(run.problem.value(run.ledger.last) - run.problem.value(weights)) < 1e-6
    yield Measurement(f"OGD over an array, {name}", whole, "River", theirs, 100)
    if not issparse(X):  # an OnlineLearner takes dense examples
        single, theirs = race(partial(ours_one_at_a_time, list(X), labels), peer)
        assert abs(whole.result - single.result) < 1e-6
        yield Measurement(f"OGD one example at a time, {name}", single, "River", theirs, 3)


def measure():
    shapes = [(500_000, 20), (100_000, 70), (250_000, 33)]
    sets = [("{:,} × {}".format(*s), *dense(*s, seed=k)) for k, s in enumerate(shapes)]
    for name, X, y in [*sets, *public_sets()]:
        yield beside_wabbit(name, X, y)
        yield from beside_river(name, X, y)
