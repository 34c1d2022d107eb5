"""Objectives by name, for study files: `objective: {name: quadratic, features: 10}`."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from boundbench.errors import InputError, choose, count, positive
from boundbench.plugins.faults import blame
from boundbench.plugins.registry import Registry
from boundbench.problems.formulas import LogSumExp, Norm, Quadratic
from boundbench.problems.inputs import Vector
from boundbench.problems.objective import Objective
from boundbench.signatures import signature

OBJECTIVES: Registry[Callable[..., Objective]] = Registry()
BUILT_IN = ("quadratic", "log_sum_exp", "norm")
MOST_FEATURES, MOST_TERMS = 5000, 20_000  # of a generated dense matrix


def objective[Factory: Callable[..., Objective]](factory: Factory) -> Factory:
    """Offer a function that returns an objective to study files, under its own name.

    Args:
        factory: The study's keys are its arguments. One named `rng` gets a seeded generator.

    Returns:
        The factory, unchanged.
    """
    name = factory.__name__
    if name in BUILT_IN and OBJECTIVES.get(name):
        raise InputError(f"the objective {name} is built in; give yours another name")
    OBJECTIVES[name] = factory
    return factory


def check_objective(name: str, params: Mapping[str, Any]) -> None:
    """Refuse an unknown name, and an unknown or missing parameter, without building anything."""
    declared = signature(choose("objective", name, OBJECTIVES)).parameters
    known = {key: entry for key, entry in declared.items() if key != "rng"}
    for key in params:
        if key not in known:
            raise InputError(
                f"objective {name} has no parameter {key!r}; it takes {', '.join(known) or 'none'}"
            )
    for key, entry in known.items():
        if entry.default is entry.empty and key not in params:
            raise InputError(f"objective {name} needs a value for {key}")


def make_objective(name: str, params: Mapping[str, Any], rng: np.random.Generator) -> Objective:
    check_objective(name, params)
    factory = OBJECTIVES[name]
    seeded = {"rng": rng} if "rng" in signature(factory).parameters else {}
    try:
        made = factory(**params, **seeded)
    except InputError as error:
        raise InputError(f"objective {name}: {error}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"objective {name} raised {blame(error)}") from error
    if not isinstance(made, Objective):
        raise InputError(f"objective {name} must return a bb.Function, not {type(made).__name__}")
    return made


@objective
def quadratic(rng: np.random.Generator, features: int = 10, condition: float = 10) -> Quadratic:
    """Eigenvalues from 1 down to 1/condition, and a minimiser of norm 1."""
    features = _size("features", features, MOST_FEATURES)
    if positive("condition", condition) < 1:
        raise InputError(f"condition must be 1 or more, not {condition}")
    axes = np.linalg.qr(rng.standard_normal((features, features))).Q
    A = axes * np.geomspace(1, 1 / condition, features) @ axes.T
    return Quadratic(A, A @ _direction(rng, features))


@objective
def log_sum_exp(rng: np.random.Generator, features: int = 10, terms: int = 100) -> LogSumExp:
    """Rows of norm at most 1 whose mean is 0, so that there is a minimiser."""
    shape = _size("terms", terms, MOST_TERMS), _size("features", features, MOST_FEATURES)
    A = rng.standard_normal(shape)
    A -= A.mean(axis=0)
    return LogSumExp(A / (np.linalg.norm(A, axis=1).max() or 1), rng.standard_normal(len(A)))


@objective
def norm(rng: np.random.Generator, features: int = 10, p: float | str = 2) -> Norm:
    """The distance to a centre of Euclidean norm 1."""
    centre = _direction(rng, _size("features", features, MOST_FEATURES))
    return Norm(centre, math.inf if p in ("inf", math.inf) else positive("p", p))


def _size(key: str, value: Any, most: int) -> int:
    if count(key, value) > most:
        raise InputError(f"{key} may be at most {most:,}, not {value}")
    return int(value)


def _direction(rng: np.random.Generator, features: int) -> Vector:
    direction = rng.standard_normal(features)
    return direction / np.linalg.norm(direction)
