"""Makes losses, penalties and domains callable in kernels."""

from typing import Any

from boundbench.compiled import expose, kernel
from boundbench.problems.inputs import Vector

expose("value", "slope", "term", "at", "confine", "shrink", "height", "water_level")


@kernel
def confine(domain: Any, w: Vector) -> None:
    domain.confine(w)
