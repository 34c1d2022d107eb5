"""The upper end of a worst case: a trace and its dual multipliers, checked with no solver."""

import math
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from boundbench.challenges.classes import FunctionClass
from boundbench.challenges.exact.model import Model
from boundbench.challenges.exact.trace import Trace, gradient_unit
from boundbench.claims.measures import DISTANCE, GAP, MEASURES, Measure
from boundbench.errors import InputError
from boundbench.problems.inputs import Vector

FORMAT = 1
PRECISION = 1e-5  # a bound that is attained can be proved only to within this share of itself


class AnyDomain(FunctionClass):
    """A class whose domains are all the convex sets, of any diameter."""

    @property
    def constrained(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Proof:
    trace: Trace
    measure: Measure
    cap: float  # where G is infinite: the optimum's gradient is within this multiple of L·R
    multipliers: Vector

    @property
    def upper(self) -> float:
        """What it proves; infinity if the multipliers do not fit the trace."""
        program = Model(self.trace, self.measure, self.cap).program()
        if self.multipliers.shape != program.constraints.limits.shape:
            return math.inf
        value, functions = program.upper_bound(self.multipliers), self.trace.functions
        length, slope = functions.R, gradient_unit(functions)
        if self.measure is GAP:
            return value * length * slope
        return math.sqrt(value) * (length if self.measure is DISTANCE else slope)

    def save(self, path: Path) -> None:
        """Write a NumPy .npz file of plain arrays."""
        trace, calls = self.trace, self.trace.new_calls("gradient", "project", "prox", "extreme")
        points = [call.question for call in calls] + (
            [] if trace.output is None else [trace.output]
        )
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                format=FORMAT,
                functions=astuple(trace.functions),
                constrained=trace.functions.constrained,
                online=trace.online,
                kinds=[call.kind for call in calls],
                steps=[call.step for call in calls],
                points=np.array(points)[:, : trace.size],
                measure=self.measure.name,
                cap=self.cap,
                multipliers=self.multipliers,
            )

    @staticmethod
    def load(path: Path) -> Proof:
        """The calls are made again, so that a stored trace meets the checks of a new one."""
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            if (version := stored["format"].item()) != FORMAT:
                raise InputError(f"its format is {version}, and this version reads {FORMAT}")
            R, D, G, L, mu, composite = stored["functions"].tolist()
            kind = AnyDomain if stored["constrained"] and math.isinf(D) else FunctionClass
            points = np.pad(stored["points"], ((0, 0), (0, 2)))  # room for the gradient mapping
            trace = Trace(
                kind(R, D, G, L, mu, bool(composite)), bool(stored["online"]), len(points.T)
            )
            for call in zip(
                stored["kinds"].tolist(), points, stored["steps"].tolist(), strict=False
            ):
                trace.answer(*call)
            if not trace.online:
                trace.finish(points[-1])
            measure = MEASURES[stored["measure"].item()]
            return Proof(trace, measure, stored["cap"].item(), stored["multipliers"])


def proves(upper: float, bound: float) -> bool:
    return upper <= bound * (1 + PRECISION)
