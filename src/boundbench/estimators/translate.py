"""The objective that each of scikit-learn's linear models minimises, in our terms.

Each is Σ weightᵢ·lossᵢ + strength·(l1_ratio·‖w‖₁ + ½(1 − l1_ratio)·‖w‖₂²), up to a factor. The
models' attributes have no common type, so they are read as `Any`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn import linear_model, svm
from sklearn.utils.class_weight import compute_class_weight

from boundbench.errors import InputError
from boundbench.problems.inputs import Vector

_UNSET = "deprecated"  # the default of a parameter that is on its way out
_L1_RATIOS = {"l2": 0.0, "l1": 1.0}
_SGD_LOSSES = {
    "hinge": "hinge",
    "squared_hinge": "squared_hinge",
    "log_loss": "logistic",
    "squared_error": "squared",
}


class Terms(NamedTuple):
    loss: str
    weights: Vector  # of the rows, class weights included
    strength: float
    l1_ratio: float = 0.0
    intercept_scaling: float | None = None  # LIBLINEAR penalises a column of this value


def translate(model: Any, y: Any, weights: Vector) -> Terms:
    """For a fitted model of one of the `MODELS`, its labels, and its sample weights."""
    if getattr(model, "positive", False):
        raise _refusal(model, "positive=True")
    return MODELS[type(model)](model, y, weights)


def _logistic(model: Any, y: Any, weights: Vector) -> Terms:
    strength = model.alpha if model.C == _UNSET else 1 / model.C
    scaling = 1.0 if model.intercept_scaling == _UNSET else model.intercept_scaling
    return _logistic_terms(model, y, weights, strength, model.l1_ratio, scaling)


def _logistic_cv(model: Any, y: Any, weights: Vector) -> Terms:
    if not model.refit:
        raise _refusal(model, "refit=False, which averages fits to different rows")
    strength, ratio = np.ravel(model.alpha_)[0], np.ravel(model.l1_ratio_)[0]
    return _logistic_terms(model, y, weights, strength, ratio, 1.0)  # its last fit scales nothing


def _logistic_terms(
    model: Any, y: Any, weights: Vector, strength: float, l1_ratio: float, scaling: float
) -> Terms:
    weights = weights * _class_factors(model, y, weights)
    penalised = model.solver == "liblinear"
    return Terms("logistic", weights, strength, l1_ratio, scaling if penalised else None)


def _linear_svc(model: Any, y: Any, weights: Vector) -> Terms:
    if model.multi_class != "ovr":
        raise _refusal(model, f"multi_class={model.multi_class!r}")
    weights = weights * _class_factors(model, y, weights)
    ratio = _L1_RATIOS[model.penalty]
    return Terms(model.loss, weights, 1 / model.C, ratio, model.intercept_scaling)


def _svc(model: Any, y: Any, weights: Vector) -> Terms:
    if model.kernel != "linear":
        raise _refusal(model, f"kernel={model.kernel!r}")
    return Terms("hinge", weights * _by_class(model, model.class_weight_, y), 1 / model.C)


def _least_squares(model: Any, y: Any, weights: Vector) -> Terms:
    return Terms("squared", weights, 0.0)


def _ridge(model: Any, y: Any, weights: Vector) -> Terms:
    """It halves neither the squared error nor the squared norm."""
    return Terms("squared", weights, np.ravel(_chosen(model, "alpha"))[0])


def _elastic_net(model: Any, y: Any, weights: Vector) -> Terms:
    """Its loss is a weighted mean."""
    ratio = 1.0 if type(model) is linear_model.LassoCV else _chosen(model, "l1_ratio")
    return Terms("squared", weights, _chosen(model, "alpha") * weights.sum(), ratio)


def _sgd(model: Any, y: Any, weights: Vector) -> Terms:
    """Every row takes one step of the penalty, whatever its weight."""
    if model.early_stopping:
        raise _refusal(model, "early_stopping=True, which holds out rows that it does not name")
    if model.learning_rate in ("pa1", "pa2"):
        raise _refusal(model, f"learning_rate={model.learning_rate!r}")
    strength = model.alpha * len(y) if model.penalty else 0.0
    losses = dict(_SGD_LOSSES)
    if model.epsilon == 0:
        losses |= {"epsilon_insensitive": "absolute", "squared_epsilon_insensitive": "squared"}
    if model.loss not in losses:
        margin = " and an epsilon above 0" if "epsilon" in model.loss else ""
        raise _refusal(model, f"loss={model.loss!r}{margin}")
    if model.loss == "squared_epsilon_insensitive":  # it has no ½
        strength /= 2
    if hasattr(model, "classes_"):
        weights = weights * _class_factors(model, y, None)
    ratio = model.l1_ratio if model.penalty == "elasticnet" else _L1_RATIOS.get(model.penalty, 0.0)
    return Terms(losses[model.loss], weights, strength, ratio)


def _class_factors(model: Any, y: Any, weights: Vector | None) -> Vector:
    """Only some models let "balanced" see the sample weights."""
    given, classes = model.class_weight, model.classes_
    factors = compute_class_weight(given, classes=classes, y=y, sample_weight=weights)
    return _by_class(model, factors, y)


def _by_class(model: Any, factors: Vector, y: Any) -> Vector:
    return np.where(y == model.classes_[1], factors[1], factors[0])


def _chosen(model: Any, name: str) -> Any:
    """A parameter, or what cross-validation chose for it."""
    return getattr(model, f"{name}_" if hasattr(model, f"{name}_") else name)


def _refusal(model: Any, setting: str) -> InputError:
    return InputError(f"check_fit has no objective for {type(model).__name__} with {setting}")


MODELS: dict[type, Callable[[Any, Any, Vector], Terms]] = {
    linear_model.LogisticRegression: _logistic,
    linear_model.LogisticRegressionCV: _logistic_cv,
    svm.LinearSVC: _linear_svc,
    svm.SVC: _svc,
    linear_model.LinearRegression: _least_squares,
    linear_model.Ridge: _ridge,
    linear_model.RidgeCV: _ridge,
    linear_model.Lasso: _elastic_net,
    linear_model.LassoCV: _elastic_net,
    linear_model.ElasticNet: _elastic_net,
    linear_model.ElasticNetCV: _elastic_net,
    linear_model.SGDClassifier: _sgd,
    linear_model.SGDRegressor: _sgd,
}
