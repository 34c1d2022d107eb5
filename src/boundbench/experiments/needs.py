"""What `bb.plan` asks each kind, and how they answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from boundbench.errors import located
from boundbench.hashing import derive_seed

if TYPE_CHECKING:
    from boundbench.data.dataset import Dataset
    from boundbench.learning.edge import Edge


@dataclass(frozen=True)
class Question:
    """It is about constants, or else about a study."""

    epsilon: float
    delta: float
    solver: str | None
    constants: Mapping[str, float]
    study: Any = None  # with the `Keys` of every kind
    folder: Path = Path()
    _datasets: dict[str, Dataset] = field(default_factory=dict)
    _edges: dict[str, Edge] = field(default_factory=dict)

    def dataset(self, name: str) -> Dataset:
        from boundbench.data.load import load

        if name not in self._datasets:
            with located(f"datasets.{name}"):
                source = self.study.datasets[name].relative_to(self.folder)
                self._datasets[name] = load(source, derive_seed(self.study.seed, "dataset", name))
        return self._datasets[name]

    def edge(self, name: str) -> Edge:
        """The best edge of stumps on a dataset, which may take seconds to find."""
        from boundbench.learning.boosting import best_edge

        if name not in self._edges:
            self._edges[name] = best_edge(self.dataset(name).X, self.dataset(name).signs()[0])
        return self._edges[name]


class Need(NamedTuple):
    """One line of `bb.plan`'s answer."""

    subject: str
    quantity: str  # steps, rounds or rows
    count: int | None  # type: ignore[assignment]  # None where no count up to 10¹⁸ is enough
    basis: str
