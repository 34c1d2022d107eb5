"""A method as its questions and its output, each a linear combination of earlier answers.

Basis vector 0 is the start, and each new answer is another. Points are in units of R, and
gradients in units of `gradient_unit`, so that the program's numbers lie near 1.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from boundbench.challenges.classes import FunctionClass
from boundbench.challenges.exact.errors import NotExactError, StraysError
from boundbench.problems.inputs import Vector

Kind = Literal["gradient", "project", "prox", "extreme"]

_ROUNDING = 1e-13  # of a weight, which is about 1


def gradient_unit(functions: FunctionClass) -> float:
    return min(functions.G, functions.L * functions.R)


class Call(NamedTuple):
    kind: Kind
    question: Vector
    step: float  # of a prox
    answer: Vector
    new: bool  # whether the answer is a basis vector of its own


@dataclass
class Trace:
    """Answers a method's calls as the most general problem of a class would."""

    functions: FunctionClass
    online: bool
    room: int  # for basis vectors
    calls: list[Call] = field(default_factory=list)
    points: list[int] = field(default_factory=lambda: [0])  # the basis vectors that are points
    size: int = 1
    output: Vector | None = None

    @property
    def confined(self) -> bool:
        """Whether points can lie outside the domain, or outside that of the composite term."""
        return self.functions.constrained or self.functions.composite

    def basis(self, index: int) -> Vector:
        return np.eye(1, self.room, index)[0]

    def answer(self, kind: Kind, question: Vector, step: float = 0.0) -> Vector:
        if kind == "prox" and not self.functions.composite:
            kind, step = "project", 0.0
        self._check(kind, question, step)
        answer = self._known(kind, question, step)
        if new := answer is None:
            if self.size == self.room:
                raise OverflowError
            self.points += [] if kind == "gradient" else [self.size]
            answer, self.size = self.basis(self.size), self.size + 1
        assert answer is not None
        self.calls.append(Call(kind, question, step, answer, new))
        return answer

    def finish(self, output: Vector) -> None:
        self._check("gradient", output, 0.0)
        if not self.inside(output):
            raise StraysError(
                "its output may lie outside the domain; if it is meant to have none, "
                'add assumes=["unconstrained"]'
            )
        self.output = output

    def inside(self, point: Vector) -> bool:
        """Whether the point lies in every domain: whether it is a mean of points that do."""
        others = np.abs(np.delete(point, self.points)).max(initial=0)
        return not self.confined or bool(max(others, -point[self.points].min()) <= _ROUNDING)

    def new_calls(self, *kinds: Kind) -> list[Call]:
        return [call for call in self.calls if call.new and call.kind in kinds]

    def _known(self, kind: Kind, question: Vector, step: float) -> Vector | None:
        """The answer, if every problem gives the same one."""
        if kind == "project" and self.inside(question):
            return question
        if kind == "gradient" and self.online:
            return None
        same = (c for c in self.new_calls(kind) if c.step == step and alike(c.question, question))
        return next((call.answer for call in same), None)

    def _check(self, kind: Kind, question: Vector, step: float) -> None:
        # Moving the whole problem must move a point with it, and leave a direction alone.
        moved = question[self.points].sum() - (kind != "extreme")
        if abs(moved) > 100 * _ROUNDING * max(1, np.abs(question).max()):
            raise NotExactError("its steps depend on where the origin lies")
        if self.functions.composite and kind in ("project", "extreme"):
            raise NotExactError(f"it calls {kind} on a composite problem")
        if kind == "extreme" and not (self.functions.constrained and question.any()):
            raise NotExactError("it asks for an extreme point where there is none")
        if kind == "prox" and not step > 0:
            raise NotExactError("it takes a prox whose step is not positive")
        if kind == "gradient" and self.online and not self.inside(question):
            raise NotExactError("it may play a point outside the domain")


def alike(one: Vector, other: Vector) -> bool:
    return bool(np.abs(one - other).max() <= _ROUNDING)
