import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes, load_iris, load_wine
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import boundbench as bb
from boundbench.problems.losses import LOSSES
from boundbench.solvers.methods.baselines import liblinear, sklearn_sgd


def problem_of(loss, penalty="squared_l2", weighted=False, store=np.asarray, **words):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 5)) / 2
    y = X @ [2, -1, 0, 0, 1] + rng.standard_normal(200)
    words = {"radius": 20, "lam": None if penalty == "none" else 0.03} | words
    weights = np.where(y > 0, 4, 1) if weighted else None
    y = np.sign(y) if LOSSES[loss].classifies else y
    return bb.Problem(store(X), y, loss=loss, penalty=penalty, weights=weights, **words)


CASES = [(tool, loss, "squared_l2") for tool in (liblinear, sklearn_sgd) for loss in LOSSES]
CASES += [(liblinear, "logistic", "l1"), (liblinear, "squared_hinge", "l1")]


@pytest.mark.parametrize(("tool", "loss", "penalty"), CASES)
@pytest.mark.parametrize("words", [{}, {"weighted": True, "store": sparse.csr_array}])
def test_a_baseline_minimises_our_objective_and_not_a_near_one(tool, loss, penalty, words):
    free = tool is sklearn_sgd and not words  # on sparse rows it moves its intercept slowly
    problem, near = (
        problem_of(loss, penalty, intercept=free or "penalised", lam=lam, **words)
        for lam in (0.1, 0.15)
    )
    point = bb.solve(problem, tool, 400_050).point
    assert problem.value(point) < problem.value(bb.certify(near).point)


def test_work_is_counted_in_rows_and_points_are_feasible():
    problem = problem_of("hinge", radius=0.1)
    for name, steps, rows in (
        ("sklearn_sgd", 1, 1),
        ("sklearn_sgd", 450, 450),
        ("liblinear", 2, 400),
    ):
        run = bb.solve(problem, name, steps=steps)
        assert run.row_gradients == rows and run.fault is None
        assert np.array_equal(run.point, bb.solve(problem, name, steps=steps).point)
    assert bb.solve(problem, "liblinear", steps=10**10).row_gradients < 200 * 1000


@pytest.mark.parametrize(
    ("tool", "problem", "words"),
    [
        (sklearn_sgd, problem_of("hinge", "l1"), "does not minimise with l1"),
        (sklearn_sgd, problem_of("hinge", "l2"), "no penalty l2"),
        (sklearn_sgd, problem_of("hinge", domain="simplex"), "simplex"),
        (sklearn_sgd, bb.Problem(objective=bb.Norm([1]), radius=1), "rows of data"),
        (liblinear, problem_of("hinge", intercept=True), "intercept: penalised"),
        (liblinear, problem_of("hinge", "none"), "needs a penalty"),
        (liblinear, problem_of("hinge", "l1"), "only with squared_hinge"),
    ],
)
def test_a_baseline_says_why_it_cannot_express_a_problem(tool, problem, words):
    with pytest.raises(bb.InputError, match=words):
        bb.solve(problem, tool, 10)


@parametrize_with_checks([bb.LinearClassifier(), bb.LinearRegressor(), bb.BoostingClassifier()])
def test_estimators_pass_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "grid", "load", "least"),
    [
        (bb.LinearClassifier(), {"lam": [1e-2, 1], "solver": [None, "sgd"]}, load_wine, 0.95),
        (bb.LinearRegressor(), {"loss": ["squared", "absolute"]}, load_diabetes, 0.45),
        (bb.BoostingClassifier(), {"rounds": [1, 30]}, load_iris, 0.9),
    ],
)
def test_estimators_work_in_a_pipeline_under_grid_search(estimator, grid, load, least):
    pipeline = make_pipeline(StandardScaler(), estimator)
    grid = {f"{pipeline.steps[-1][0]}__{key}": values for key, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(*load(return_X_y=True))
    assert search.best_score_ > least


def test_linear_models_agree_with_those_of_scikit_learn():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    assert bb.LinearRegressor().fit(X, y).coef_ == pytest.approx(LinearRegression().fit(X, y).coef_)
    X, y = StandardScaler().fit_transform(X), np.where(y > 140, "high", "low")
    ours = bb.LinearClassifier("logistic", lam=1 / len(y), intercept=False).fit(X, y)
    theirs = LogisticRegression(fit_intercept=False, tol=1e-10).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-5)


def test_the_certified_gap_is_the_distance_to_the_least_squares_value():
    X, y = load_diabetes(return_X_y=True)
    rough = bb.LinearRegressor(solver="gd", steps=100).fit(X, y)
    value, best = (
        np.mean((m.predict(X) - y) ** 2) / 2 for m in (rough, LinearRegression().fit(X, y))
    )
    assert rough.certified_gap(X, y) == pytest.approx(value - best)
    assert 1 < value - best <= rough.bound_
    assert len(pickle.dumps(rough)) < X.nbytes / 10


def test_the_margin_gap_of_boosting_closes():
    data = bb.generate("majority", rows=300, features=3, voters=3, boolean=True)
    first, later = (bb.BoostingClassifier(rounds=n).fit(data.X, data.y) for n in (1, 300))
    # The best least margin is ⅓, and one stump's is −1.
    assert first.certified_gap(data.X, data.y) == pytest.approx(4 / 3)
    assert 0 <= later.certified_gap(data.X, data.y) < 0.02


def test_an_edge_that_was_promised_but_not_given_bounds_nothing():
    data = bb.generate("majority", rows=500, features=5, noise=0.2)
    model = bb.BoostingClassifier("majority", gamma=0.3).fit(data.X, data.y)
    assert model.models_[0].bounds[-1] < 1 - model.score(data.X, data.y) < model.bound_ == 1
    assert repr(model.models_[0]).endswith("bound 1)")
    model = bb.BoostingClassifier().fit(data.X, data.y)
    assert 1 - model.score(data.X, data.y) <= model.bound_ == model.models_[0].bounds[-1] < 1


def test_a_bound_on_regret_is_not_given_as_one_on_the_gap():
    """The rounds played hold only the smaller class."""
    X, y = np.ones((22_000, 1)), np.repeat([-1, 1], [2000, 20_000])
    model = bb.LinearClassifier(solver="ogd", steps=2000, radius=1, intercept=False).fit(X, y)
    assert model.certified_gap(X, y) > 1 and np.isnan(model.bound_)


def three_true_features(offset):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 30))
    return X, X[:, :3] @ [3, -2, 1.5] + rng.standard_normal(100) + offset


def test_ridge_on_targets_far_from_zero():
    X, y = three_true_features(1000)
    ours, theirs = bb.LinearRegressor(penalty="squared_l2", lam=0.1).fit(X, y), Ridge(10).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(X), abs=1e-5)
    assert ours.score(X, y) > 0.9


def test_a_converged_lasso_has_no_gap_with_its_intercept():
    X, y = three_true_features(20)
    lasso = Lasso(0.3, tol=1e-12).fit(X, y)
    problem = bb.Problem(X, y, loss="squared", penalty="l1", lam=0.3, intercept=True)
    assert 0 <= problem.value([*lasso.coef_, lasso.intercept_]) - problem.reference.lower < 1e-8


@pytest.mark.parametrize(("penalty", "ratio"), [("l1", 1), ("elastic_net", 0.9)])
def test_zeros_are_exact(penalty, ratio):
    X, y = three_true_features(20)
    ours = bb.LinearRegressor(penalty=penalty, lam=0.3, l1_ratio=ratio).fit(X, y)
    assert np.flatnonzero(ours.coef_).tolist() == [0, 1, 2]
    theirs = ElasticNet(0.3, l1_ratio=ratio, tol=1e-12).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-5)


def test_zeros_are_exact_with_hinge_loss_too():
    X, y = three_true_features(0)
    model = bb.LinearClassifier(penalty="l1", lam=0.15, domain="none").fit(X, y > 0)
    assert np.count_nonzero(model.coef_) == np.count_nonzero(np.abs(model.coef_) > 1e-6) < 10
    assert model.certified_gap(X, y > 0) < 1e-7


@pytest.mark.parametrize("class_weight", [None, "balanced", {"low": 3}])
def test_alpha_is_lam_times_the_sum_of_the_weights(class_weight):
    X, y = three_true_features(0)
    y, weights = np.where(y > 2, "high", "low"), 1 + np.arange(100) % 5
    total = (
        weights @ np.where(y == "low", 3, 1) if isinstance(class_weight, dict) else weights.sum()
    )
    ours = bb.LinearClassifier("logistic", lam=0.05, class_weight=class_weight).fit(X, y, weights)
    theirs = LogisticRegression(alpha=0.05 * total, class_weight=class_weight, tol=1e-10)
    theirs.fit(X, y, weights)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)


def test_a_loss_of_the_other_kind_is_refused():
    with pytest.raises(bb.InputError, match="squared, absolute"):
        bb.LinearRegressor("hinge").fit([[0], [1]], [0, 1])
