"""Exact stump boosting beside scikit-learn's AdaBoost, LightGBM and XGBoost; and the best edge."""

from collections.abc import Iterator
from dataclasses import replace

import lightgbm
import numpy as np
import xgboost
from scipy.optimize import linprog
from scipy.sparse import csr_matrix, issparse
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import AdaBoostClassifier

import boundbench as bb
from benchmarks.public import public_sets
from benchmarks.timing import Measurement, race

ROUNDS = 300
SHAPES = [(2000, 10), (20_000, 50), (200_000, 20), (500, 5), (5000, 200), (70_000, 7)]


def _noisy_plane(rows, features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features))
    return X, X @ rng.normal(size=features) + rng.normal(size=rows) > 0


def _samples():
    for shape in SHAPES:
        yield "a noisy plane", *_noisy_plane(*shape)
    yield "breast cancer", *load_breast_cancer(return_X_y=True)
    for name, X, y in public_sets(scaled=False):
        yield name, csr_matrix(X) if issparse(X) else X, y > 0  # the form that XGBoost takes


def _stumps(name, X, y) -> Iterator[Measurement]:
    work = f"Stump boosting, {ROUNDS} rounds: {name}, {X.shape[0]:,} × {X.shape[1]:,}"

    def ours():
        model = bb.boost(X, y, "adaboost", ROUNDS)
        assert model.rounds == ROUNDS and not any(v.alarming for v in model.verdicts)
        return model

    def light():
        keys = {"objective": "binary", "num_leaves": 2, "num_threads": 1, "verbose": -1}
        return lightgbm.train(keys | {"learning_rate": 0.5}, lightgbm.Dataset(X, y), ROUNDS)

    def extreme():
        keys = {"objective": "binary:logistic", "max_depth": 1, "nthread": 1, "eta": 0.5}
        return xgboost.train(keys, xgboost.QuantileDMatrix(X, y, nthread=1), ROUNDS)

    def errors(answers):
        return (
            f"training error {mine.result.train_errors[-1]:.3f} against {np.mean(answers != y):.3f}"
        )

    mine, by_light, by_extreme = race(ours, light, extreme)
    if by_light.seconds < by_extreme.seconds:
        peer, timing, chances = "LightGBM", by_light, by_light.result.predict(X)
    else:
        peer, timing, chances = "XGBoost", by_extreme, by_extreme.result.inplace_predict(X)
    assert mine.result.train_errors[-1] <= np.mean((chances > 0.5) != y) + 0.05
    yield Measurement(work, mine, f"{peer}, depth 1", timing, 2, errors(chances > 0.5))

    # scikit-learn sorts anew in every round, so on large data a tenth of the rounds tells its time.
    share = 10 if X.size > 300_000 else 1
    _, timing = race(
        ours, lambda: AdaBoostClassifier(n_estimators=ROUNDS // share).fit(X, y), repeats=1
    )
    remark = (
        errors(timing.result.predict(X))
        if share == 1
        else f"{share} × its time for {ROUNDS // share} rounds"
    )
    timing = replace(timing, seconds=share * timing.seconds)
    yield Measurement(work, mine, "scikit-learn AdaBoost", timing, 100, remark)


def _edge() -> Measurement:
    X, y = _noisy_plane(1000, 10)

    def full_program():
        agree = np.array(
            [np.where((column >= cut) == y, 1.0, -1.0) for column in X.T for cut in column]
        )
        rows = np.column_stack([np.vstack([agree, -agree]), np.full(2 * len(agree), -2.0)])
        last = np.arange(len(y) + 1) == len(y)
        return linprog(last, rows, np.zeros(len(rows)), [~last], [1], method="highs-ipm").fun

    mine, theirs = race(lambda: bb.best_edge(X, y), full_program, repeats=1)
    edge = mine.result
    assert edge.lower - 1e-9 <= theirs.result <= edge.upper + 1e-9
    remark = f"γ* = {theirs.result:.6f}, bracket width {edge.upper - edge.lower:.0e}"
    return Measurement(
        "Best edge of stumps, 1,000 × 10", mine, "the full program in HiGHS", theirs, 10, remark
    )


def measure() -> Iterator[Measurement]:
    for sample in _samples():
        yield from _stumps(*sample)
    yield _edge()
