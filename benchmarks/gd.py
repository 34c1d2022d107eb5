"""GD beside a careful NumPy loop on BLAS, which takes the very same steps."""

from functools import partial

import boundbench as bb
from benchmarks.peers import numpy_descent
from benchmarks.problems import SETTINGS, dense
from benchmarks.public import public_sets
from benchmarks.timing import Measurement, race

STEPS = 4096
TARGETS = {"hinge": 15, "squared": 50, "logistic": 1.5}


def ours(X, y, loss):
    run = bb.solve(bb.Problem(X, y, loss=loss, **SETTINGS), "gd", steps=STEPS)
    assert run.fault is None and run.linearised_regret <= run.bound
    return run


def compare(name, X, y):
    for loss, target in TARGETS.items():
        first = ours(X, y, loss)
        step_size = first.D / (first.G * STEPS**0.5)
        a, b = race(partial(ours, X, y, loss), partial(numpy_descent, X, y, loss, STEPS, step_size))
        assert abs(first.value - first.problem.value(b.result)) < 1e-6
        yield Measurement(f"GD {loss}, {name}", a, "NumPy loop", b, target)


def measure():
    yield from compare("20,000 × 50", *dense(20_000, 50))
    yield from compare("7,000 × 130", *dense(7_000, 130, seed=1))
    yield from compare("45,000 × 27", *dense(45_000, 27, seed=2))
    for name, X, y in public_sets():
        yield from compare(name, X, y)
