"""Weak learners by name: our own, users' functions, and scikit-learn's classifiers."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator

from boundbench.errors import InputError
from boundbench.learning.interface import Flags, Hypothesis, LearnerFault
from boundbench.learning.linear import fit_halfspace
from boundbench.plugins.faults import blame
from boundbench.plugins.registry import Registry
from boundbench.problems.inputs import Matrix, Vector
from boundbench.signatures import signature

# (X, y, weights, rng, **parameters) to a function of rows, or to an object with `predict`
type Fit = Callable[..., Any]

SPECIAL = ("stump", "adversary")  # these keep state between rounds, so they are not functions
FUNCTIONS: Registry[Fit] = Registry(linear=fit_halfspace)
_BUILT_IN = (*SPECIAL, *FUNCTIONS)


def weak_learner(function: Fit) -> Fit:
    """Make `function(X, y, weights, rng, ...)` a weak learner, under its own name.

    Args:
        function: Given labels y of −1 and +1, and weights that sum to 1, it returns a function from
            rows to −1 and +1, or an object whose `predict` is one. Further arguments are
            parameters, set in the study.

    Returns:
        The same function, so that this serves as a decorator.
    """
    name = getattr(function, "__name__", "")
    if name in _BUILT_IN:
        raise InputError(f"the weak learner {name!r} is built in; give yours another name")
    FUNCTIONS[name] = function
    return function


def replace_with_fault(name: str, how: str) -> None:
    """Stand in for a learner that killed its process, so that its entry is reported as usual."""

    def fail(*_: Any, **_params: Any) -> NoReturn:
        raise _Crashed(f"the learner {name} {how}")

    FUNCTIONS[name] = fail


class _Crashed(LearnerFault):
    pass


def is_plugin(name: str) -> bool:
    return name not in _BUILT_IN and name in FUNCTIONS


def name_of(learner: Any) -> str:
    if isinstance(learner, str):
        return learner
    return getattr(learner, "__name__", type(learner).__name__)


def resolve(learner: Any, params: dict[str, Any]) -> Fit | None:
    """The function behind a name, a function or a classifier. None for the `SPECIAL` learners."""
    name = name_of(learner)
    if isinstance(learner, str):
        if learner in SPECIAL:
            if params:
                raise InputError(f"the learner {name} takes no parameter {next(iter(params))!r}")
            return None
        learner = FUNCTIONS[name] if name in FUNCTIONS else _classifier_named(name)
    try:
        if hasattr(learner, "fit"):
            return _classifier(learner, params)
        signature(learner).bind("X", "y", "weights", "rng", **params)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"the learner {name} cannot be used: {error}. Give a function of (X, y, weights, rng) "
            "or a scikit-learn classifier that takes sample weights"
        ) from None
    return partial(learner, **params)


def _classifier_named(name: str) -> Any:
    from sklearn.utils import all_estimators

    if classifier := dict(all_estimators("classifier")).get(name):
        return classifier
    raise InputError(
        f"unknown learner {name!r}; choose from {', '.join([*SPECIAL, *FUNCTIONS])}, "
        "or name a scikit-learn classifier such as DecisionTreeClassifier"
    )


def _classifier(template: Any, params: dict[str, Any]) -> Fit:
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    template = clone(template() if inspect.isclass(template) else template).set_params(**params)
    if not has_fit_parameter(template, "sample_weight"):
        raise TypeError("its `fit` has no sample_weight")
    settings = template.get_params().items()
    unseeded = [key for key, value in settings if key.endswith("random_state") and value is None]

    def fit(X: Matrix, y: Vector, weights: Vector, rng: Generator) -> Any:
        classifier = clone(template).set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
        # A mean weight of 1 leaves a penalised classifier as strong as it is on unweighted rows.
        return classifier.fit(X, y, sample_weight=weights * len(y))

    return fit


class FunctionLearner:
    """Calls a `Fit` in every round, and trusts nothing that it does."""

    def __init__(self, fit: Fit, name: str, X: Matrix, y: Vector, rng: Generator) -> None:
        self._fit, self._name, self._X, self._y, self._rng = fit, name, _read_only(X), y, rng
        self._rounds = 0
        self._first: tuple[Hypothesis, Flags]

    def fit(self, weights: Vector, scaled: tuple[float, float] | None) -> tuple[Hypothesis, Flags]:
        with _blaming(self._name):
            rule = self._fit(self._X, self._y.copy(), weights.copy(), self._rng)
        hypothesis = partial(_answers, self._name, getattr(rule, "predict", rule))
        fitted = hypothesis, hypothesis(self._X) != self._y
        self._rounds += 1
        if self._rounds == 1:
            self._first = fitted
        elif self._rounds.bit_count() == 1:  # in rounds 2, 4, 8, …, which costs next to nothing
            self._check_first()
        return fitted

    def _check_first(self) -> None:
        """If a later fit changes it, the finished vote is not the one whose errors were counted."""
        hypothesis, wrong = self._first
        if not np.array_equal(hypothesis(self._X) != self._y, wrong):
            raise LearnerFault(
                f"the first hypothesis of the learner {self._name} has changed its answers; "
                "fit a new model in each round, and draw no random numbers when predicting"
            )


def _read_only(X: Matrix) -> Matrix:
    if isinstance(X, np.ndarray):
        return np.lib.stride_tricks.as_strided(X, writeable=False)
    return X.copy()  # SciPy writes to a sparse matrix's arrays even to read it


def _answers(name: str, rule: Any, X: Matrix) -> Vector:
    if not callable(rule):
        raise LearnerFault(f"the learner {name} must return a function of rows, not {rule!r:.60}")
    with _blaming(name):
        answers = np.asarray(rule(X), np.float64)
    if answers.shape != X.shape[:1] or (np.abs(answers) != 1).any():
        raise LearnerFault(
            f"the learner {name} must answer −1 or +1 for each of {X.shape[0]} rows, but gave an "
            f"array of shape {answers.shape} with the values {np.unique(answers)[:4].tolist()}"
        )
    return answers


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except _Crashed:
        raise
    except (Exception, SystemExit) as error:
        raise LearnerFault(f"the learner {name} raised {blame(error)}") from error
