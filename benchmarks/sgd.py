"""SGD beside scikit-learn's averaged SGD: the same objective and the same number of steps."""

from functools import partial

from joblib import Parallel, delayed
from scipy.sparse import issparse

import boundbench as bb
from benchmarks.peers import LOSSES, averaged_sgd, step_size
from benchmarks.problems import SETTINGS, dense, sparse
from benchmarks.public import public_sets
from benchmarks.timing import Measurement, race

STEPS = 2_000_000
PEER = "scikit-learn averaged SGD"


def ours(X, y, loss, steps, seed=0):
    run = bb.solve(bb.Problem(X, y, loss=loss, **SETTINGS), "sgd", steps=steps, seed=seed)
    assert run.fault is None and run.linearised_regret <= run.bound
    return run


def compare(name, X, y):
    steps = STEPS // len(y) * len(y)
    for loss in LOSSES:
        problem = bb.Problem(X, y, loss=loss, **SETTINGS)
        peer = partial(averaged_sgd, X, y, loss, steps, step_size(loss, steps))
        a, b = race(partial(ours, X, y, loss, steps), peer)
        value = problem.value(problem.project(b.result))
        assert a.result.value <= value + a.result.bound
        remark = f"objective {a.result.value:.4f} and {value:.4f}"
        yield Measurement(f"{name}, {loss}", a, PEER, b, 2, remark)


def sweep(rows, features):
    """20 repeats of 8 horizons on 2 cores. Our kernels release the GIL, so threads serve both."""
    X, y = dense(rows, features)
    cases = [(rows * 2**k, seed) for k in range(8) for seed in range(20)]

    def our_sweep():
        problem = bb.Problem(X, y, loss="hinge", **SETTINGS)
        runs = parallel(delayed(bb.solve)(problem, "sgd", steps, seed) for steps, seed in cases)
        assert all(run.fault is None and run.linearised_regret <= run.bound for run in runs)
        return runs[-1].value

    def their_sweep():
        problem = bb.Problem(X, y, loss="hinge", **SETTINGS)
        fits = (
            delayed(averaged_sgd)(X, y, "hinge", T, step_size("hinge", T), seed)
            for T, seed in cases
        )
        return [problem.value(problem.project(point)) for point in parallel(fits)][-1]

    parallel = Parallel(n_jobs=2, prefer="threads")
    a, b = race(our_sweep, their_sweep)
    assert abs(a.result - b.result) < 0.01
    return Measurement(f"SGD sweep on 2 cores, {rows:,} × {features}", a, f"{PEER}, joblib", b, 4)


def measure():
    averaged_sgd(*dense(10, 2), "hinge", 10, 0.1)  # imports scikit-learn off the clock
    for shape in [(2_000, 20), (200_000, 20), (100_000, 100), (20_000, 1_000)]:
        yield from compare("SGD dense, {:,} × {:,}".format(*shape), *dense(*shape))
    for features in (50_000, 1_000_000):
        yield from compare(f"SGD sparse, 200,000 × {features:,}", *sparse(200_000, features, 75))
    for shape in [(50_000, 7), (30_000, 250), (8_000, 33)]:
        yield from compare("SGD on other shapes, {:,} × {}".format(*shape), *dense(*shape, seed=1))
    yield from compare("SGD on other shapes, sparse 80,000 × 200,000", *sparse(80_000, 200_000, 30))
    for name, X, y in public_sets():
        yield from compare(
            f"SGD on public {'sparse' if issparse(X) else 'dense'} data, {name}", X, y
        )
    yield sweep(10_000, 50)
    yield sweep(20_000, 15)
    yield sweep(8_000, 33)
