"""`bb.boost` and `bb.best_edge`."""

import warnings
from dataclasses import replace
from typing import Any

from boundbench import errors
from boundbench.learning.boosting import train
from boundbench.learning.edge import Edge, certify_edge
from boundbench.learning.model import Model
from boundbench.learning.stumps import StumpLearner
from boundbench.problems.inputs import as_matrix, as_signs
from boundbench.theory.boosting import edge_remark


def boost(
    X: Any,
    y: Any,
    algorithm: str = "majority",
    rounds: int | str = "auto",
    learner: Any = "stump",
    gamma: float | str = "auto",
    *,
    positive: Any = None,
    seed: int = 0,
    **params: Any,
) -> Model:
    """Boost a weak learner by `majority` or `adaboost`, and keep what each round's check needs.

    `learner` is "stump", "linear", "adversary", a function as `weak_learner` describes, or a
    scikit-learn classifier; `params` go to it. `gamma="auto"` is the certified edge of stumps.
    `rounds="auto"` is the count at which the theorem leaves no training error, at most 10,000;
    "first_fit" stops as soon as there is none.
    """
    X = as_matrix(X)
    signs, labels = as_signs(y, X.shape[0], positive)
    model = train(X, signs, algorithm, rounds, gamma, learner, params, seed)
    if model.edge and model.algorithm != algorithm:
        remark = edge_remark(model.edge.lower, model.edge.upper, len(signs))
        warnings.warn(f"{remark}; AdaBoost ran in place of the majority vote", stacklevel=2)
    return replace(model, labels=tuple(labels))


def best_edge(X: Any, y: Any, *, positive: Any = None, effort: float = 1.0) -> Edge:
    """Bracket γ*, the edge that the best stump has under the hardest weights on the rows.

    The bracket is always valid. On large noisy samples the search spends its budget, a few
    seconds' worth, before the bracket closes; `effort` multiplies that budget.
    """
    X = as_matrix(X)
    signs, _ = as_signs(y, X.shape[0], positive)
    return certify_edge(X, signs, StumpLearner(X, signs), errors.positive("effort", effort))
