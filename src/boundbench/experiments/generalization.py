"""True error against sample size, and the samples that a given error takes.

A bound needs its class fixed before the sample is seen. So scaling is fitted on rows of its own,
and whatever else the sample chooses is paid for by dividing δ among the `choices`.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from boundbench.data.dataset import Dataset
from boundbench.data.limits import check_size
from boundbench.data.load import draw, load
from boundbench.data.scaling import scale
from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError
from boundbench.experiments.tables import Row, Tables
from boundbench.hashing import derive_seed
from boundbench.learning.boosting import train
from boundbench.learning.linear import fit_halfspace
from boundbench.problems.inputs import Matrix, Vector, is_sparse
from boundbench.study.learning import GeneralizationSpec
from boundbench.theory.boosting import auto_rounds
from boundbench.theory.generalization import Concepts, error_interval
from boundbench.theory.planning import rows_needed

Sample: TypeAlias = tuple[Matrix, Vector]
Sampler: TypeAlias = Callable[[int], tuple[Sample, Callable[[int], Sample]]]

SCALING_ROWS = 1000
FEWEST_TEST_ROWS = 30
LARGEST_SEARCHED = 100_000  # the search for the samples needed gives up here


def check(spec: GeneralizationSpec, dataset: Dataset, source: DatasetSpec) -> None:
    dataset.signs()
    if source.generate:
        for varied in [source, *_variants(spec, source)]:
            rows = max(spec.sizes[-1], spec.test_rows)
            check_size(rows, varied.features, rows * varied.stored_per_row)
        return
    if spec.samples:
        raise InputError("`samples` needs fresh rows, so its data must have `generate:`")
    rows = len(dataset.y) + (0 if dataset.y_test is None else len(dataset.y_test))
    if spec.sizes[-1] > (most := rows - _scaling_rows(source, rows) - FEWEST_TEST_ROWS):
        raise InputError(
            f"the data has {rows} rows, and some must be held out; keep `sizes` at most {most}"
        )


def measure(
    name: str, spec: GeneralizationSpec, source: DatasetSpec, seed: int, delta: float
) -> Tables:
    data_seed = derive_seed(seed, "dataset", spec.data)
    sampler = (_fresh if source.generate else _held_out)(name, spec, source, data_seed)
    rows = []
    for repeat in range(spec.repeats):
        test, sample = sampler(repeat)
        for size in spec.sizes:
            stream = derive_seed(seed, "generalization", name, size, repeat)
            found = _trial(spec, sample(size), test, source.on_boolean_cube, stream, delta)
            rows.append({"experiment": name, "size": size, "repeat": repeat, **found})
    tables = {"generalization": sorted(rows, key=lambda row: row["size"])}
    if spec.samples:
        tables["samples"] = [
            _samples_needed(name, spec, spec.samples.epsilon, varied, data_seed, delta)
            for varied in _variants(spec, source)
        ]
    return tables


def _trial(
    spec: GeneralizationSpec, sample: Sample, test: Sample, finite: bool, seed: int, delta: float
) -> Row:
    (X, y), (X_test, y_test) = sample, test
    size, features = X.shape
    choices, gamma = 2, None  # the training error chooses the realisable or the agnostic bound
    if spec.model == "halfspace":
        rule = fit_halfspace(X, y, np.full(size, 1 / size), np.random.default_rng(seed))
        train_error, answers = float(np.mean(rule(X) != y)), rule(X_test)
        concepts = Concepts(spec.model, features, None, None, finite)
    else:
        model = train(X, y, spec.algorithm, spec.rounds, spec.gamma)
        train_error, answers, gamma = (
            float(model.train_errors[-1]),
            model.tally(X_test),
            model.gamma,
        )
        if isinstance(spec.rounds, int):
            rounds = spec.rounds
        elif spec.rounds == "auto" and spec.gamma != "auto":
            rounds = auto_rounds(size, gamma)
        else:
            rounds = model.rounds
            choices *= rounds * (rounds + 1)  # the shares 1/(T(T+1)) of all T sum to 1
        if model.edge and spec.algorithm == "majority":
            choices *= 2  # with no edge, AdaBoost would have run
        concepts = Concepts(spec.model, features, model.algorithm, rounds, finite)
    mistakes = int(np.sum(y_test * answers <= 0))
    low, high = error_interval(mistakes, len(y_test), delta / 2)
    share = delta / choices
    return {
        "train_error": train_error,
        "test_error": mistakes / len(y_test),
        "bound": concepts.bound(train_error, size, share),
        "realizable_bound": concepts.realizable(size, share) if train_error == 0 else None,
        "agnostic_bound": train_error + concepts.agnostic(size, share),
        "test_low": low,
        "test_high": high,
        "test_rows": len(y_test),
        "data": spec.data,
        **asdict(concepts),
        "gamma": gamma,
        "delta": delta,
        "choices": choices,
    }


def _scaled(X: Matrix, reference: Sample, source: DatasetSpec) -> Matrix:
    return scale(Dataset(*reference, X, np.ones(X.shape[0])), source.scale).X_test


def _fresh(name: str, spec: GeneralizationSpec, source: DatasetSpec, seed: int) -> Sampler:
    def drawn(size: int, stream: str) -> Sample:
        data = draw(source, seed, size, f"{name}/{stream}")
        return data.X, data.y

    def rows(size: int, stream: str) -> Sample:
        X, y = drawn(size, stream)
        return _scaled(X, reference, source), y

    reference = drawn(SCALING_ROWS, "scaling")
    return lambda repeat: (
        rows(spec.test_rows, f"test/{repeat}"),
        lambda size: rows(size, f"train/{size}/{repeat}"),
    )


def _scaling_rows(source: DatasetSpec, rows: int) -> int:
    return min(SCALING_ROWS, math.ceil(rows / 10)) if source.scale else 0


def _held_out(name: str, spec: GeneralizationSpec, source: DatasetSpec, seed: int) -> Sampler:
    """Each repeat deals out all the rows anew: to scaling, to training, and to the test."""
    data = load(source, seed, scaled=False)
    X, (y, y_test) = data.X, data.signs()
    if y_test is not None and data.X_test is not None:
        from scipy.sparse import vstack

        X, y = (vstack if is_sparse(X) else np.vstack)([X, data.X_test]), np.append(y, y_test)
    ends = np.cumsum([_scaling_rows(source, len(y)), spec.sizes[-1], spec.test_rows])

    def deal(repeat: int) -> tuple[Sample, Callable[[int], Sample]]:
        order = np.random.default_rng(derive_seed(seed, name, repeat)).permutation(len(y))
        scaling, training, test, _ = np.split(order, ends)

        def rows(chosen: NDArray[np.int64]) -> Sample:
            return _scaled(X[chosen], (X[scaling], y[scaling]), source), y[chosen]

        return rows(test), lambda size: rows(training[:size])

    return deal


def _variants(spec: GeneralizationSpec, source: DatasetSpec) -> Iterator[DatasetSpec]:
    """The generator at each setting under `samples`."""
    if not spec.samples:
        return
    separable = source.generate == "svm" or source.boolean
    exact = separable if spec.model == "halfspace" else source.generate == "majority"
    if source.noise or not exact:
        raise InputError(
            "`samples` predicts from a sample that the model fits exactly. Use `noise: 0`, with "
            "`generate: majority` for boosted stumps, and `svm` or `boolean: true` for halfspaces"
        )
    if {"standard", "unit_rows"} <= set(source.scale):
        raise InputError("`samples` needs the planted rule, which this `scale` bends; remove it")
    axes = spec.samples.model_dump(include={"features", "voters"}, exclude_none=True)
    for values in product(*axes.values()):
        changes = dict(zip(axes, values, strict=True))
        try:
            yield DatasetSpec(**source.model_dump() | changes)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise InputError(f"`samples` asks for {changes}, but {reason}") from None


def _samples_needed(
    name: str,
    spec: GeneralizationSpec,
    epsilon: float,
    source: DatasetSpec,
    seed: int,
    delta: float,
) -> Row:
    """The first size, in steps of √2, at which every repeat has a test error of at most ε."""
    gamma = None
    if spec.model != "halfspace":
        gamma = min(1 / (2 * source.voters), 0.499)  # one voter has the edge ½, where α is infinite
        spec = spec.model_copy(update={"gamma": gamma, "rounds": "auto"})
    concepts = Concepts(spec.model, source.features, spec.algorithm, 1, source.on_boolean_cube)
    sampler = _fresh(f"{name}/samples", spec, source, seed)
    sizes = np.unique(np.rint(2 ** np.arange(1, math.log2(LARGEST_SEARCHED), 0.5)).astype(int))

    def passes(size: int, repeat: int) -> bool:
        test, sample = repeats[repeat]
        found = _trial(spec, sample(size), test, False, derive_seed(seed, size, repeat), delta)
        return found["test_error"] <= epsilon

    repeats = [sampler(repeat) for repeat in range(spec.repeats)]
    passing = (n for n in sizes.tolist() if all(passes(n, at) for at in range(spec.repeats)))
    return {
        "experiment": name,
        "model": spec.model,
        "features": source.features,
        "voters": source.voters if source.generate == "majority" else None,
        "gamma": gamma,
        "epsilon": epsilon,
        "delta": delta,
        "repeats": spec.repeats,
        "measured": next(passing, None),
        "predicted": rows_needed(concepts, epsilon, delta, gamma),
    }
