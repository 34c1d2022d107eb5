"""A wrong translation would leave a converged fit with a gap, so each model is its own check."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import linear_model as lm
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.svm import SVC, LinearSVC

import boundbench as bb

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::FutureWarning", "ignore::UserWarning"
)

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(40, 4)) + 0.3) * (RNG.random((40, 4)) < 0.8) / 2
TARGETS = X @ [2, -1, 0, 0.5] + 0.6 * RNG.normal(size=40) + 3
LABELS = np.where(TARGETS + 0.5 * RNG.normal(size=40) > 3.5, "yes", "no")
WEIGHTS = RNG.integers(1, 6, size=40) / 2

TIGHT = {"tol": 1e-10, "max_iter": 10**5}
SEEDED = {**TIGHT, "random_state": 0}
# Small steps on rows in a fixed order end close to a full gradient's fixed point.
SGD = {"learning_rate": "invscaling", "eta0": 0.5, "power_t": 0.7, "tol": None, "alpha": 0.05}
SGD |= {"max_iter": 60_000, "shuffle": False}
CV = {"alphas": [2, 0.5], "cv": 2, "scoring": "neg_log_loss"}
CONVERGED = [
    lm.LogisticRegression(C=0.7, class_weight="balanced", **TIGHT),
    lm.LogisticRegression(C=np.inf, solver="newton-cholesky", **TIGHT),
    lm.LogisticRegression(fit_intercept=False, class_weight={"yes": 3}, **TIGHT),
    lm.LogisticRegression(solver="saga", l1_ratio=0.3, **SEEDED),
    lm.LogisticRegression(solver="liblinear", class_weight="balanced", **SEEDED),
    lm.LogisticRegression(solver="liblinear", l1_ratio=1, intercept_scaling=3, tol=1e-7, C=2),
    lm.LogisticRegression(alpha=0.4, **TIGHT),
    lm.LogisticRegression(alpha=0, l1_ratio=1, **TIGHT),
    lm.LogisticRegression(alpha=0.4, l1_ratio=1, class_weight="balanced", **TIGHT),
    lm.LogisticRegression(alpha=0.4, l1_ratio=0.6, solver="newton-cd", **TIGHT),
    lm.LogisticRegressionCV(Cs=[0.5, 2], cv=2, scoring="neg_log_loss", **TIGHT),
    lm.LogisticRegressionCV(l1_ratios=[0], class_weight="balanced", **CV, **TIGHT),
    lm.LogisticRegressionCV(solver="saga", l1_ratios=[0.2, 0.7], **CV, **SEEDED),
    lm.LogisticRegressionCV(solver="liblinear", intercept_scaling=3, **CV, **SEEDED),
    LinearSVC(C=0.3, class_weight="balanced", **SEEDED),
    LinearSVC(loss="hinge", intercept_scaling=2, **SEEDED),
    LinearSVC(penalty="l1", C=0.5, fit_intercept=False, **SEEDED),
    SVC(kernel="linear", C=2, class_weight="balanced", tol=1e-9),
    lm.LinearRegression(),
    lm.Ridge(2.0, tol=1e-12),
    lm.Ridge(2.0, fit_intercept=False, tol=1e-12),
    lm.RidgeCV([0.5, 3]),
    lm.Lasso(0.03, **TIGHT),
    lm.LassoCV(alphas=[0.01, 0.05], cv=2, **TIGHT),
    lm.ElasticNet(0.05, l1_ratio=0.3, **TIGHT),
    lm.ElasticNetCV(l1_ratio=[0.2, 0.8], alphas=[0.02, 0.05], cv=2, **TIGHT),
    lm.SGDClassifier("log_loss", class_weight="balanced", fit_intercept=False, **SGD),
    lm.SGDClassifier("squared_hinge", penalty="elasticnet", fit_intercept=False, **SGD),
    lm.SGDRegressor(penalty="l1", fit_intercept=False, **SGD),
    lm.SGDRegressor("squared_epsilon_insensitive", epsilon=0, fit_intercept=False, **SGD),
]


def checked(model, rows=X, weights=None):
    y = LABELS if is_classifier(model) else TARGETS
    return bb.check_fit(clone(model).fit(rows, y, sample_weight=weights), rows, y, weights)


def optimum_by_cvxpy(problem):
    data, w = problem.objective, cp.Variable(problem.dimension)
    total = data.weights @ data.loss.expression(cp, data.X @ w, data.y)
    return cp.Problem(cp.Minimize(total + problem.penalty.expression(cp, w))).solve("CLARABEL")


@pytest.mark.parametrize("model", CONVERGED, ids=lambda model: type(model).__name__)
def test_a_converged_fit_has_no_gap(model):
    for rows in (X, csr_array(X)):
        for weights in (None, WEIGHTS):
            assert 0 <= checked(model, rows, weights).relative_gap < 1e-6


@pytest.mark.parametrize("model", CONVERGED, ids=lambda model: type(model).__name__)
def test_a_stopped_fit_has_the_gap_that_cvxpy_finds(model):
    model = clone(model)
    if "max_iter" in model.get_params():
        model.set_params(max_iter=1)
    for rows, weights in ((X, WEIGHTS), (csr_array(X), None)):
        check = checked(model, rows, weights)
        gap = check.problem.value(check.point) - optimum_by_cvxpy(check.problem)
        assert check.gap == pytest.approx(gap, abs=1e-7)


@pytest.mark.parametrize(
    "model",
    [
        lm.SGDClassifier("log_loss", **SGD),
        lm.SGDClassifier("squared_error", class_weight={"no": 0.5}, **SGD),
        lm.SGDClassifier("hinge", **SGD),
        lm.SGDRegressor(**SGD),
        lm.SGDRegressor("epsilon_insensitive", epsilon=0, **SGD),
    ],
)
def test_sgd_leaves_its_intercept_free(model):
    """At a kink SGD ends a step's length from the optimum, so it goes on with ever shorter ones."""
    y = LABELS if is_classifier(model) else TARGETS
    for rows, weights in ((X, WEIGHTS), (csr_array(X), None)):
        fit = clone(model).set_params(warm_start=True, learning_rate="constant", max_iter=8000)
        for step in np.geomspace(0.1, 1e-8, 15):
            fit.set_params(eta0=step).fit(rows, y, sample_weight=weights)
        assert bb.check_fit(fit, rows, y, weights).relative_gap < 1e-6


def test_the_gap_is_in_the_lassos_own_objective():
    lasso = lm.Lasso(0.01, max_iter=1).fit(X, TARGETS)
    best = lm.Lasso(0.01, **TIGHT).fit(X, TARGETS)
    stopped, optimum = (
        np.mean((m.predict(X) - TARGETS) ** 2) / 2 + 0.01 * np.abs(m.coef_).sum()
        for m in (lasso, best)
    )
    check = bb.check_fit(lasso, X, TARGETS)
    assert check.gap == pytest.approx(stopped - optimum, rel=1e-5)
    assert check.relative_gap == pytest.approx(stopped / optimum - 1, rel=1e-5)
    assert str(check).startswith("This Lasso is at most 0.000")
    assert str(check).endswith(f"above its optimum, which is {optimum:.6g}.")


def test_a_search_over_pipelines_on_a_frame():
    frame = pd.DataFrame(X * [1, 10, 100, 1000], columns=list("abcd"))
    pipeline = make_pipeline(StandardScaler(), make_pipeline(lm.LogisticRegression(**TIGHT)))
    search = GridSearchCV(pipeline, {"pipeline__logisticregression__C": [0.1, 3]}, cv=2)
    assert bb.check_fit(search.fit(frame, LABELS), frame, pd.Series(LABELS)).relative_gap < 1e-6


def test_fits_in_other_forms():
    single = lm.Ridge().fit(X.astype(np.float32), TARGETS[:, None].astype(np.float32))
    assert bb.check_fit(single, X.astype(np.float32), TARGETS[:, None]).relative_gap < 1e-6
    sparse = lm.LogisticRegression(**TIGHT).fit(X, LABELS == "yes", 2.0).sparsify()
    assert bb.check_fit(sparse, X.tolist(), (LABELS == "yes").tolist(), 2.0).relative_gap < 1e-6


def test_a_perfect_fit_has_a_gap_but_no_relative_one():
    check = bb.check_fit(lm.LinearRegression().fit(X[:3], TARGETS[:3]), X[:3], TARGETS[:3])
    assert check.gap < 1e-20
    assert "%" not in str(check)
    flat = np.full(40, 0.1)
    assert "-0" not in str(bb.check_fit(lm.Lasso().fit(X, flat), X, flat))


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (RandomForestClassifier(2), LABELS, "objective of RandomForestClassifier"),
        (make_pipeline(StandardScaler(), lm.HuberRegressor()), TARGETS, "of HuberRegressor"),
        (lm.MultiTaskLasso(), X[:, :2], "objective of MultiTaskLasso"),
        (SVC(), LABELS, "kernel='rbf'"),
        (lm.LogisticRegression(), np.arange(40) % 3, "two classes, and this .* has 3"),
        (lm.LogisticRegression(C=np.inf), X[:, 0] > 0.2, "has no optimum"),
        (lm.Ridge(), X[:, :2], "one target"),
        (lm.Lasso(positive=True), TARGETS, "positive=True"),
        (LinearSVC(multi_class="crammer_singer"), LABELS, "crammer_singer"),
        (lm.SGDClassifier("modified_huber"), LABELS, "modified_huber"),
        (lm.SGDRegressor("epsilon_insensitive"), TARGETS, "epsilon above 0"),
        (lm.SGDClassifier(early_stopping=True), LABELS, "early_stopping"),
        (lm.LogisticRegressionCV(refit=False, **CV), LABELS, "refit=False"),
        (GridSearchCV(lm.Ridge(), {"alpha": [1]}, refit=False), TARGETS, "refit=False"),
        (make_pipeline(TargetEncoder(), lm.Ridge()), TARGETS, "TargetEncoder"),
    ],
)
def test_other_models_are_refused_by_name(model, y, message):
    with pytest.raises(bb.InputError, match=message):
        bb.check_fit(model.fit(X, y), X, y)


def test_data_that_does_not_fit_the_model_is_refused():
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = lm.LogisticRegression().fit(frame, LABELS)
    for arguments, message in [
        ((lm.Ridge(), X, TARGETS), "not fitted"),
        ((model, frame[list("dcba")], LABELS), "same order"),
        ((model, X[:, :3], LABELS), "3 features"),
        ((model, frame, LABELS == "yes"), "classes that were fitted"),
        ((make_pipeline(StandardScaler(), lm.Ridge()).fit(X, TARGETS), X[:, :3], TARGETS), "3 f"),
        ((lm.Ridge, X, TARGETS), "objective of <class .*Ridge"),
        ((model, frame, pd.Series([None, *LABELS[1:]], dtype="string")), "missing labels"),
        ((model, frame, LABELS[1:]), "40 entries"),
        ((model, frame, LABELS, -WEIGHTS), "0 or more"),
        ((model, frame, LABELS, np.full(40, -1)), "0 or more"),
    ]:
        with pytest.raises(bb.InputError, match=message):
            bb.check_fit(*arguments)
