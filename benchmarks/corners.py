"""What nobody tunes: other solvers, penalties, domains and inputs, start-up, and growth."""

import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import boundbench as bb
from benchmarks.peers import averaged_sgd, step_size
from benchmarks.problems import SETTINGS, dense
from benchmarks.timing import Measurement, race

STEPS = 10**6
COMMAND = Path(sys.executable).with_name("boundbench")
FIRST_RUN = "import boundbench as bb; bb.solve(bb.tight_instance('sample'), 'sgd', steps=9)"


def solve(X, y, solver, steps, **changes):
    problem = bb.Problem(X, y, **{"loss": "logistic"} | SETTINGS | changes)
    assert bb.solve(problem, solver, steps=steps).fault is None


def alone(work, function, *args, repeats=3, remark="", **keys):
    return Measurement(
        work, race(partial(function, *args, **keys), repeats=repeats)[0], remark=remark
    )


def solvers(X, y):
    for name in ("sgd", "ogd_anytime", "adagrad", "pegasos", "sgd_weighted"):
        yield alone(f"{name}, 10⁶ steps", solve, X, y, name, STEPS)
    for key, value in [("penalty", "l2"), ("penalty", "l1"), ("weights", np.arange(len(y)) + 1.0)]:
        label = value if key == "penalty" else key
        yield alone(f"sgd with {label}, 10⁶ steps", solve, X, y, "sgd", STEPS, **{key: value})
    for domain in ("box", "l1_ball", "simplex"):
        yield alone(f"sgd on the {domain}, 10⁶ steps", solve, X, y, "sgd", STEPS, domain=domain)
    for name in ("gd", "gd_smooth", "fista", "frank_wolfe", "ellipsoid"):
        yield alone(f"{name}, 1,000 steps", solve, X, y, name, 1000)


def inputs(X, y):
    forms = {"float32": X.astype("f4"), "Fortran order": X.copy("F"), "a frame": pd.DataFrame(X)}
    cases = [(name, rows, y, STEPS) for name, rows in forms.items()]
    averaged_sgd(X[:50], y[:50], "hinge", 50, 0.1)  # imports scikit-learn off the clock
    for name, rows, labels, steps in [*cases, ("50 rows", X[:50], y[:50], 1000)]:
        peer = partial(averaged_sgd, rows, labels, "logistic", steps, step_size("logistic", steps))
        a, b = race(partial(solve, rows, labels, "sgd", steps), peer)
        yield Measurement(f"sgd on {name}, {steps:,} steps", a, "scikit-learn averaged SGD", b, 2)


def growth():
    for rows, steps in [(100_000, STEPS), (100_000, 10 * STEPS), (1_000_000, 10 * STEPS)]:
        X, y = dense(rows, 50)
        tracemalloc.start()
        solve(X, y, "sgd", steps)
        remark = f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB beyond the data"
        tracemalloc.stop()
        yield alone(
            f"sgd on {rows:,} × 50, {steps:,} steps", solve, X, y, "sgd", steps, remark=remark
        )


def bandwidth():
    """What one core can read at best: BLAS summing the squares of an array."""
    for megabytes in (8, 160):
        numbers = np.ones(megabytes * 125_000)
        (timing,) = race(partial(np.dot, numbers, numbers), repeats=21)
        remark = f"{megabytes / 1e3 / timing.seconds:.0f} GB/s"
        yield Measurement(f"reading {megabytes} MB of memory", timing, remark=remark)


def commands():
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)

        def afresh(*words):
            run(words, cwd=tempfile.mkdtemp(dir=folder))

        def cold(*words):
            afresh("env", f"NUMBA_CACHE_DIR={tempfile.mkdtemp(dir=folder)}", *words)

        yield alone("`import boundbench`", run, [sys.executable, "-c", "import boundbench"])
        yield alone("`boundbench --help`", run, [COMMAND, "--help"])
        yield alone("a first SGD run, compiling", cold, sys.executable, "-c", FIRST_RUN)
        yield alone("a first SGD run, compiled before", run, [sys.executable, "-c", FIRST_RUN])
        yield alone("the default study, compiling", cold, COMMAND, "run", repeats=1)
        yield alone("the default study, compiled before", afresh, COMMAND, "run", repeats=1)
        yield alone("the default study with nothing to do", run, [COMMAND, "run"])


def measure():
    X, y = dense(20_000, 50)
    yield from solvers(X, y)
    yield from inputs(X, y)
    yield from growth()
    yield from bandwidth()
    yield from commands()
