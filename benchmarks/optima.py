"""From a user's arrays to a certified optimum, beside celer, skglm, scikit-learn and LIBLINEAR.

Each peer gets the loosest tolerance that reaches ACCURACY, found beforehand for free, and the
fastest peer is reported. `python -m benchmarks optima_held_out` does the same on other data.
"""

import heapq
import math
import time
import warnings
from collections.abc import Iterator
from functools import partial

import celer
import numpy as np
import skglm
from scipy.signal import lfilter
from sklearn import linear_model

import boundbench as bb
from benchmarks import public
from benchmarks.timing import Measurement, race

ACCURACY = 1e-8
TOLERANCES = 10.0 ** -np.arange(1, 15)
# The loss, the penalty, and lam as a share of the least that gives w = 0. For ridge it is 1/rows.
PROBLEMS = {
    "lasso 0.1": ("squared", "l1", 0.1),
    "lasso 0.01": ("squared", "l1", 0.01),
    "elastic net 0.01": ("squared", "elastic_net", 0.01),
    "logistic l1 0.01": ("logistic", "l1", 0.01),
    "logistic ridge": ("logistic", "squared_l2", None),
}


def correlated(rows, features, correlation, seed):
    """Neighbouring features are correlated, 50 of them matter, and the targets are noisy."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features))
    X = np.ascontiguousarray(lfilter([math.sqrt(1 - correlation**2)], [1, -correlation], X))
    signal = X[:, rng.choice(features, 50, replace=False)] @ rng.standard_normal(50)
    return X, signal / signal.std() + rng.standard_normal(rows) / 3 + 0.5


def settings_of(X, y, problem, intercept):
    loss, penalty, share = PROBLEMS[problem]
    y = np.sign(y) if loss == "logistic" else y
    steepest = np.abs((y - intercept * y.mean()) @ X).max() / y.size
    steepest *= {"logistic": 0.5, "squared": 1}[loss] * (2 if penalty == "elastic_net" else 1)
    lam = share * steepest if share else 1 / y.size
    return y, {"loss": loss, "penalty": penalty, "lam": lam, "intercept": intercept}


def peers(shape, loss, penalty, lam, intercept):
    """Each takes `tol` and gives a model. None is stopped by its limit on iterations."""
    rows, features = shape
    shared = {"fit_intercept": intercept, "max_iter": 10**5}
    if loss == "squared":
        name, mix = ("Lasso", {}) if penalty == "l1" else ("ElasticNet", {"l1_ratio": 0.5})
        shared |= {"alpha": lam, **mix}
        ours = partial(getattr(linear_model, name), **shared)
        found = {
            "celer": partial(getattr(celer, name), **shared | {"max_iter": 100}),
            "skglm": partial(getattr(skglm, name), **shared | {"max_iter": 100}),
            "scikit-learn": ours,
        }
        return found | (
            {"scikit-learn, Gram": partial(ours, precompute=True)} if rows > features else {}
        )
    alpha = lam * rows
    logistic = partial(linear_model.LogisticRegression, alpha=alpha, random_state=0, **shared)
    # LIBLINEAR penalises its intercept. A large constant feature makes that negligible.
    liblinear = partial(logistic, solver="liblinear", intercept_scaling=1e3)
    if penalty == "l1":
        found = {
            "LIBLINEAR": partial(liblinear, l1_ratio=1),
            "skglm": partial(skglm.SparseLogisticRegression, lam, **shared | {"max_iter": 100}),
        }
        for name in ["newton-cd"] + ["newton-cd-gram"] * (features <= 1000):
            found[f"scikit-learn, {name}"] = partial(logistic, solver=name, l1_ratio=1)
        if not intercept:
            found["celer"] = partial(celer.LogisticRegression, C=1 / alpha)
        return found
    solvers = ["lbfgs", "newton-cg"] + ["newton-cholesky"] * (features <= 1000)
    found = {f"scikit-learn, {name}": partial(logistic, solver=name) for name in solvers}
    found["LIBLINEAR"] = liblinear
    if not intercept and features > rows / 3:
        found["LIBLINEAR, dual"] = partial(liblinear, dual=True)
    return found


def fit(model, tolerance, X, y):
    with warnings.catch_warnings(action="ignore"):
        fitted = model(tol=tolerance).fit(X, y)
    return np.append(fitted.coef_, fitted.intercept_ if fitted.fit_intercept else [])


def fastest_peer(X, y, settings):
    """Tighten whichever peer has been quickest, until none can beat one that is accurate enough."""
    problem, models = bb.Problem(X, y, **settings), peers(X.shape, **settings)
    enough = problem.reference.upper * (1 + ACCURACY)
    queue = [(0.0, name, 0, False) for name in sorted(models)]
    for model in models.values():
        fit(model, 1.0, X[:200], y[:200])  # skglm compiles
    while True:
        _, name, tried, accurate = heapq.heappop(queue)
        if accurate:
            return name, TOLERANCES[tried - 1], models[name]
        if tried < TOLERANCES.size:
            seconds = math.inf
            for _ in range(2):  # a short time is noisy, and could drop the fastest peer
                started = time.process_time()
                point = fit(models[name], TOLERANCES[tried], X, y)
                if (seconds := min(seconds, time.process_time() - started)) > 0.5:
                    break
            heapq.heappush(queue, (seconds, name, tried + 1, problem.value(point) <= enough))


def certify(X, y, settings):
    return bb.Problem(X, y, **settings).reference


def compare(datasets) -> Iterator[Measurement]:
    for name, X, targets in datasets:
        for problem in PROBLEMS:
            for intercept in (False, True):
                y, settings = settings_of(X, targets, problem, intercept)
                peer, tolerance, model = fastest_peer(X, y, settings)
                ours, theirs = race(
                    partial(certify, X, y, settings), partial(fit, model, tolerance, X, y)
                )
                width = 1 - ours.result.lower / ours.result.upper
                assert width <= ACCURACY
                # The target for one case is 1.3 times the peer's time, plus 10 ms.
                target = round(theirs.seconds / (1.3 * theirs.seconds + 0.01), 2)
                work = f"certify, {name}, {problem}{', intercept' * intercept}"
                remark = f"{peer} at {tolerance:.0e}; width {width:.0e}"
                yield Measurement(work, ours, "the fastest", theirs, target, remark)


def datasets():
    yield "100,000 × 100", *correlated(100_000, 100, 0.5, seed=0)
    yield "500 × 5,000", *correlated(500, 5000, 0.6, seed=0)
    yield from public.debian_sets("Fashion-MNIST", "fortunes")


def measure() -> Iterator[Measurement]:
    return compare(datasets())
