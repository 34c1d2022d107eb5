"""`bb.check_fit`: how far a fitted scikit-learn model is from the optimum of its own objective."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.validation import check_is_fitted, validate_data

from boundbench.errors import InputError
from boundbench.estimators.translate import MODELS, Terms, translate
from boundbench.problems.inputs import (
    Matrix,
    Vector,
    as_vector,
    convert_matrix,
    is_sparse,
    refuse_masked,
    with_intercept,
)
from boundbench.problems.problem import Problem
from boundbench.reference.bracket import upper_bound
from boundbench.reference.certify import certify
from boundbench.reference.reference import Reference


@dataclass(frozen=True, repr=False)
class FitCheck:
    """A fitted model beside the certified optimum of its objective.

    Attributes:
        model: The name of the model's class.
        point: Its weights, and then any intercept, as a point of `problem`.
        value: At least the objective at that point.
        problem: Its objective, as a mean loss plus a penalty.
        reference: The certified optimum of that.
    """

    model: str
    point: Vector
    value: float
    problem: Problem
    reference: Reference

    @property
    def gap(self) -> float:
        """At least the objective at the fit, less the optimum."""
        return max(0.0, self.value - self.reference.lower)

    @property
    def relative_gap(self) -> float:
        """At least the gap divided by the optimum; infinite if the optimum may be 0."""
        lower = self.reference.lower
        return self.gap / lower if lower > 0 else math.inf if self.gap else 0.0

    def __repr__(self) -> str:
        found, gap = self.reference, _rounded_up(self.gap)
        excess = f"{gap} ({_rounded_up(100 * self.relative_gap)}%)" if found.lower > 0 else gap
        optimum = f"is {found.lower:.6g}"
        if found.upper > 1.000001 * found.lower:
            optimum = f"lies between {found.lower:.6g} and {found.upper:.6g}"
        ball = f" among weights of norm up to {found.covers:g}" if found.covers else ""
        return f"This {self.model} is at most {excess} above its optimum, which {optimum}{ball}."


def check_fit(
    model: BaseEstimator, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> FitCheck:
    """Prove how far a fitted scikit-learn model is from the optimum of its own objective.

    Args:
        model: A two-class LogisticRegression, LinearSVC, linear SVC or SGDClassifier; a
            LinearRegression, Ridge, Lasso, ElasticNet or SGDRegressor; one of their CV forms; or
            a Pipeline or search that ends in one. It is not changed.
        X: The rows that it was fitted to, as `fit` was given them.
        y: Their labels or targets.
        sample_weight: The weights that the linear model was fitted with, if any.

    Returns:
        `gap` and `relative_gap`, both upper bounds, with the `problem` and its `reference`.
    """
    refuse_masked("X", X)
    refuse_masked("y", y)
    model, X = _last_step(model, X)
    X, labels = convert_matrix(X), np.asarray(y)
    targets = _targets(model, labels, X.shape[0])
    terms = translate(model, labels.reshape(-1), _sample_weights(sample_weight, X.shape[0]))
    problem, point = _as_problem(model, terms, X, targets)
    if not np.isfinite(point).all():
        raise InputError(f"this {type(model).__name__} has weights that are not finite")
    try:
        reference = certify(problem, start=point)
    except InputError as error:
        if terms.strength or terms.loss != "logistic":
            raise
        raise InputError(
            f"this {type(model).__name__} has no optimum: with no penalty its loss falls for ever, "
            "since a plane separates the classes (or some rows from the rest). Add a penalty"
        ) from error
    return FitCheck(type(model).__name__, point, upper_bound(problem, point), problem, reference)


def _last_step(model: Any, X: Matrix) -> tuple[Any, Matrix]:
    """The linear model within any pipelines and searches, and the rows as they reach it."""
    name = repr(model) if isinstance(model, str | type) else type(model).__name__
    # A subclass may minimise something else, so types must match exactly.
    if not (type(model) is Pipeline or isinstance(model, BaseSearchCV) or type(model) in MODELS):
        known = ", ".join(kind.__name__ for kind in MODELS)
        raise InputError(
            f"check_fit does not know the objective of {name}; it takes {known}, and a Pipeline "
            "or search that ends in one"
        )
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise InputError(f"this {name} is not fitted; call its fit method first") from None
    if isinstance(model, BaseSearchCV):
        if not model.refit:
            raise InputError(f"this {name} has refit=False, so it holds no fitted model")
        return _last_step(model.best_estimator_, X)
    if any(isinstance(part, TargetEncoder) for part in model.get_params().values()):
        raise InputError(
            "a TargetEncoder gives `fit` other rows than `transform` does; give check_fit the "
            "last step, and the rows that it was fitted to"
        )
    try:
        if type(model) is Pipeline:
            return _last_step(model[-1], model[:-1].transform(X) if len(model) > 1 else X)
        validate_data(model, X, reset=False, skip_check_array=True)  # the columns and their names
    except ValueError as error:
        raise InputError(str(error)) from None
    return model, X


def _targets(model: Any, y: Any, rows: int) -> Vector:
    name = type(model).__name__
    if not is_classifier(model):
        if np.size(model.intercept_) > 1 or np.prod(model.coef_.shape) > model.n_features_in_:
            raise InputError(f"check_fit takes one target, and this {name} has several")
        return as_vector("y", y, rows)
    if len(model.classes_) != 2:
        raise InputError(f"check_fit takes two classes, and this {name} has {len(model.classes_)}")
    try:
        signs = as_vector("y", 1.0 * (y == model.classes_[1]) - (y == model.classes_[0]), rows)
    except TypeError:  # pandas' missing value cannot be compared
        raise InputError("y has missing labels; give the labels that were fitted") from None
    if not (signs.all() and np.ptp(signs)):
        raise InputError(f"y must have the classes that were fitted: {model.classes_.tolist()}")
    return signs


def _sample_weights(given: ArrayLike | None, rows: int) -> Vector:
    if given is None:
        return np.ones(rows)
    return as_vector("sample_weight", np.full(rows, given) if np.isscalar(given) else given, rows)


def _as_problem(model: Any, terms: Terms, X: Matrix, y: Vector) -> tuple[Problem, Vector]:
    """The model's objective, and its fit as a point of that."""
    point = np.ravel(model.coef_.toarray() if is_sparse(model.coef_) else model.coef_)
    fitted, scaling = bool(getattr(model, "fit_intercept", True)), terms.intercept_scaling
    if fitted:
        point = np.append(point, np.ravel(model.intercept_).astype(np.float64) / (scaling or 1))
    if fitted and scaling not in (None, 1):
        X, fitted = with_intercept(X, scaling), False
    if not (total := terms.weights.sum()) > 0:
        raise InputError("sample_weight must be 0 or more, and not all 0")
    problem = Problem(
        X,
        y,
        loss=terms.loss,
        penalty="elastic_net",
        lam=float(terms.strength / total),
        l1_ratio=float(terms.l1_ratio),
        domain="none",
        intercept="penalised" if fitted and scaling else fitted,
        weights=terms.weights if np.ptp(terms.weights) else None,
    )
    return problem, point.astype(np.float64)


def _rounded_up(bound: float) -> str:
    return f"{float(Context(3, ROUND_CEILING).create_decimal(repr(float(bound)))):g}"
