"""The demonstrations' part of the report: a subsection for each table that the study made."""

from collections.abc import Callable

from boundbench.experiments.tables import Row, Tables
from boundbench.report.demonstrations import claims, methods
from boundbench.report.document import Block, Section

_PARTS: dict[str, tuple[str, Callable[[list[Row]], list[Block]]]] = {
    "convexity": ("Checking convexity", claims.convexity),
    "log_sum_exp": ("A smooth maximum", claims.log_sum_exp),
    "sparsity": ("Sparse optima", claims.sparsity),
    "linear_system": ("Solving Ax = b by minimising", claims.linear_system),
    "separability": ("Separability", claims.separability),
    "ellipsoid": ("The ellipsoid method against gradient descent", methods.ellipsoid),
    "knapsack": ("Without convexity: knapsack", methods.knapsack),
}


def sections(tables: Tables) -> list[Section]:
    parts = [
        Section(title, write(tables[name]))
        for name, (title, write) in _PARTS.items()
        if tables.get(name)
    ]
    return [Section("Demonstrations", parts)] if parts else []
