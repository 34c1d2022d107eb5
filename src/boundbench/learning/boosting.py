"""From a sample and the words of a study to a boosted model."""

from itertools import islice
from typing import Any

import numpy as np

from boundbench import errors
from boundbench.errors import InputError
from boundbench.learning import learners
from boundbench.learning.adversary import Adversary
from boundbench.learning.edge import Edge, certify_edge
from boundbench.learning.interface import WeakLearner
from boundbench.learning.loop import Round, play
from boundbench.learning.model import Model
from boundbench.learning.stumps import StumpLearner
from boundbench.problems.inputs import Matrix, Vector
from boundbench.theory import boosting as theory


def train(
    X: Matrix,
    y: Vector,
    algorithm: str = "majority",
    rounds: int | str = "auto",
    gamma: float | str | None = "auto",
    learner: Any = "stump",
    params: dict[str, Any] | None = None,
    seed: int = 0,
    power: float = 1.0,
) -> Model:
    """Boost on labels −1 and +1. A control raises the multiplier α to a wrong `power`.

    Where `gamma="auto"` certifies no edge, `majority` has no multiplier, and AdaBoost runs instead.
    """
    rounds, promised = _checked(algorithm, rounds, gamma)
    fit, name = learners.resolve(learner, params or {}), learners.name_of(learner)
    weak: WeakLearner
    if fit:
        weak = learners.FunctionLearner(fit, name, X, y, np.random.default_rng(seed))
    elif name == "stump":
        weak = StumpLearner(X, y)
    elif promised:
        weak = Adversary(len(y), promised)
    else:
        raise InputError("the adversary needs the edge that it is to give, such as gamma=0.1")

    edge: Edge | None = None
    if gamma == "auto" and (algorithm == "majority" or rounds == "auto"):
        edge = certify_edge(X, y, weak if isinstance(weak, StumpLearner) else StumpLearner(X, y))
        promised = edge.lower or None
    fixed = promised if algorithm == "majority" else None
    margins = np.zeros(len(y))
    log_multiplier = None if fixed is None else power * theory.log_multiplier(fixed)
    limit = theory.auto_rounds(len(y), promised) if isinstance(rounds, str) else rounds
    played: list[Round] = []
    for step in islice(play(weak, margins, log_multiplier), limit):
        played.append(step)
        if rounds == "first_fit" and step.train_error == 0:
            break

    hypotheses, *columns = zip(*played, strict=True)
    votes, weighted_errors, train_errors, log_losses = map(np.array, columns)
    if votes[-1] == np.inf:  # a perfect hypothesis outvotes the rest, on unseen rows too
        votes[-1] = votes[:-1].sum() + 1
        margins[:] = votes.sum()
    numbers = np.arange(1.0, len(played) + 1)
    history = {
        "round": numbers,
        "weighted_error": weighted_errors,
        "train_error": train_errors,
        # exp(−rate · margin) is α^mistakes / α^(t/2)
        "log_weight": log_losses + numbers * (log_multiplier or 0) / 2,
        "log_product": theory.log_products(weighted_errors, fixed),
    }
    ran = "adaboost" if fixed is None else "majority"
    margins /= votes.sum() or 1.0
    return Model(ran, name, promised, edge, hypotheses, votes, history, margins, X.shape[1])


def _checked(algorithm: str, rounds: Any, gamma: Any) -> tuple[int | str, float | None]:
    errors.choose("algorithm", algorithm, dict.fromkeys(("majority", "adaboost")))
    if rounds not in ("auto", "first_fit"):
        rounds = errors.count("rounds, if not 'auto' or 'first_fit',", rounds)
        if rounds > theory.MOST_ROUNDS:
            raise InputError(f"rounds must be at most {theory.MOST_ROUNDS:,}, not {rounds:,}")
    if gamma == "auto" or (gamma is None and algorithm == "adaboost"):
        return rounds, None
    if errors.positive("gamma, if not 'auto',", gamma) >= 0.5:
        raise InputError(f"gamma is the edge over an error of ½, so it is below 0.5, not {gamma}")
    return rounds, float(gamma)
