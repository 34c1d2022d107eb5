"""Every demonstration that a study asks for, in one job."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from boundbench.data.dataset import Dataset
from boundbench.errors import located
from boundbench.experiments.demonstrations import ellipsoid, functions, knapsack, on_data
from boundbench.experiments.tables import Row, Tables
from boundbench.hashing import derive_seed
from boundbench.study.demonstrations import DemonstrationsSpec

_GENERATED: dict[str, Callable[[Any, int], Iterator[Row]]] = {
    "convexity": functions.convexity,
    "ellipsoid": ellipsoid.measure,
    "knapsack": knapsack.measure,
    "linear_system": functions.linear_system,
    "log_sum_exp": functions.log_sum_exp,
}


def check(spec: DemonstrationsSpec, datasets: Mapping[str, Dataset]) -> None:
    if spec.sparsity:
        with located("demonstrations.sparsity"):
            on_data.unpenalised(spec.sparsity, datasets[spec.sparsity.data])
    for name in spec.separability.data if spec.separability else ():
        with located(f"demonstrations.separability: {name}"):
            datasets[name].signs()


def measure(spec: DemonstrationsSpec, datasets: Mapping[str, Dataset], seed: int) -> Tables:
    tables: Tables = {}
    for name, demonstrate in _GENERATED.items():
        if entry := getattr(spec, name):
            tables[name] = list(demonstrate(entry, derive_seed(seed, "demonstrations", name)))
    if spec.sparsity:
        tables["sparsity"] = list(on_data.sparsity(spec.sparsity, datasets[spec.sparsity.data]))
    if spec.separability:
        tables |= on_data.separability(spec.separability, datasets)
    return tables
