"""scikit-learn's SGD and LIBLINEAR on our objective, with their own step rules and tolerances.

Neither knows constraints, so its answer is projected onto the domain. They claim no bound.
"""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from boundbench.errors import InputError
from boundbench.problems.inputs import Matrix, Vector, is_sparse
from boundbench.problems.problem import Problem
from boundbench.solvers.decorators import solver
from boundbench.solvers.oracles import Full, Sample, whole_problem

if TYPE_CHECKING:
    from boundbench.problems.mean_loss import MeanLoss

_C_INT = 2**31 - 1
_PENALTIES = {"none": None, "squared_l2": "l2", "l1": "l1"}
_SGD_LOSSES = {
    "hinge": "hinge",
    "squared_hinge": "squared_hinge",
    "logistic": "log_loss",
    "squared": "squared_error",
    "absolute": "epsilon_insensitive",
}


@solver(oracle="sample")
def sklearn_sgd(oracle: Sample, steps: int, rng: np.random.Generator) -> Vector:
    """scikit-learn's averaged SGD

    It reads exactly `steps` rows: shuffled epochs, then part of one.
    """
    from sklearn.linear_model import SGDClassifier, SGDRegressor

    problem = whole_problem(oracle)
    data, X, weights = _expressed("sklearn_sgd", problem)
    if problem.penalty.name == "l1":  # its average misses the truncations, and settles elsewhere
        raise InputError("scikit-learn's averaged SGD does not minimise with l1; use squared_l2")
    epochs, rest = divmod(steps, data.size)
    model = (SGDClassifier if data.loss.classifies else SGDRegressor)(
        loss=_SGD_LOSSES[data.loss.name],
        epsilon=0.0,
        penalty=_PENALTIES[problem.penalty.name],
        alpha=problem.penalty.lam or 1e-4,  # with no penalty it still sets the step
        fit_intercept=data.free_intercept,
        average=True,
        max_iter=max(epochs, 1),
        tol=None,
        random_state=int(rng.integers(_C_INT)),
    )
    try:
        if epochs:
            model.fit(X, data.y, sample_weight=weights)
        rows = rng.choice(data.size, rest, replace=False)
        if weights[rows].any():
            classes = {"classes": [-1.0, 1.0]} if data.loss.classifies else {}
            model.partial_fit(X[rows], data.y[rows], sample_weight=weights[rows], **classes)
    except ValueError as error:  # it overflows on unscaled data
        raise InputError(f"sklearn_sgd stopped: {error}") from None
    oracle.count(steps)
    if not hasattr(model, "coef_"):  # it met only rows of weight 0
        return problem.start
    return problem.project(np.append(model.coef_, model.intercept_)[: problem.dimension])


@solver
def liblinear(oracle: Full, steps: int, rng: np.random.Generator) -> Vector:
    """LIBLINEAR, an iteration counted as one pass

    Coordinate descent through scikit-learn, for at most `steps` iterations. Its
    Newton solvers are not used, as they do not report their inner iterations.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC, LinearSVR

    problem = whole_problem(oracle)
    data, X, weights = _expressed("liblinear", problem)
    loss, penalty = data.loss.name, _PENALTIES[problem.penalty.name]
    if data.free_intercept:
        raise InputError("liblinear penalises its intercept; use `intercept: penalised`")
    if penalty is None:
        raise InputError("liblinear needs a penalty: squared_l2 or l1")
    if penalty == "l1" and loss not in ("squared_hinge", "logistic"):
        raise InputError("liblinear takes the l1 penalty only with squared_hinge or logistic loss")
    shared = {
        # It minimises penalty + C·Σ loss, and its squared loss has no ½.
        "C": (0.5 if loss == "squared" else 1) / (problem.penalty.lam * data.size),
        "dual": penalty == "l2",
        "fit_intercept": False,
        "max_iter": min(steps, _C_INT),
        "random_state": int(rng.integers(_C_INT)),
    }
    if loss == "logistic":
        model = LogisticRegression(solver="liblinear", l1_ratio=float(penalty == "l1"), **shared)
    elif data.loss.classifies:
        model = LinearSVC(loss=loss, penalty=penalty, **shared)
    else:
        kind = "squared_epsilon_insensitive" if loss == "squared" else "epsilon_insensitive"
        model = LinearSVR(loss=kind, **shared)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is what is measured
        warnings.simplefilter("ignore", FutureWarning)  # pyproject.toml stops before its removal
        model.fit(X, data.y, sample_weight=weights)
    oracle.count(steps, rows=max(int(np.max(model.n_iter_)), 1) * data.size)
    return problem.project(model.coef_.ravel())


def _expressed(tool: str, problem: Problem) -> tuple[MeanLoss, Matrix, Vector]:
    """The data, X as scikit-learn takes it, and row weights whose mean is 1."""
    from boundbench.problems.mean_loss import MeanLoss

    data = problem.objective
    if not (isinstance(data, MeanLoss) and data.loss.name in _SGD_LOSSES):
        raise InputError(f"{tool} needs rows of data and one of {', '.join(_SGD_LOSSES)}")
    if problem.penalty.name not in _PENALTIES:
        raise InputError(f"{tool} has no penalty {problem.penalty.name}; use squared_l2")
    if problem.domain.flat:
        raise InputError(f"{tool} cannot keep to the simplex")
    X = data.given if data.free_intercept else data.X
    if is_sparse(X):
        if X.nnz > _C_INT:
            raise InputError(f"{tool} takes at most {_C_INT:,} stored numbers")
        indices = [part.astype(np.int32, copy=False) for part in (X.indices, X.indptr)]
        X = type(X)((X.data, *indices), shape=X.shape)
    return data, X, data.weights * data.size
