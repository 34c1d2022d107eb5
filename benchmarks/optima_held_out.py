"""The suite `optima`, on other data than its methods were designed on."""

from collections.abc import Iterator

from benchmarks import public
from benchmarks.optima import compare, correlated
from benchmarks.timing import Measurement


def datasets():
    yield "30,000 × 200", *correlated(30_000, 200, 0.8, seed=1)
    yield "300 × 10,000", *correlated(300, 10_000, 0.3, seed=1)
    yield from public.debian_sets("Fashion-MNIST shoes", "WordNet")


def measure() -> Iterator[Measurement]:
    return compare(datasets())
