"""The one loop behind GD, OGD, SGD and their relatives: w ← Π(w − η·g).

A source gives g, a rule gives η, and an iterate holds w. Fast paths are other sources and other
iterates, never other loops.
"""

from typing import Any

from boundbench.compiled.hints import unlikely
from boundbench.compiled.jit import call_address, kernel
from boundbench.problems import kernels as kernels  # makes the parts callable below
from boundbench.solvers.descent.rule import Now

# The premises and the proof's inequalities are checked from tallies of the steps so far.
STEPS, PAID, INNERS, SQUARED_NORMS, LARGEST, TALLIES = range(6)


@kernel(_nrt=False)
def descend(source: Any, iterate: Any, schedule: Any, tallies: Any, count: int) -> None:
    for turn in range(count):
        # The loss's gradient is slope × a row. Everything is paid before anything moves.
        loss, slope, row, prediction = source.query(iterate, turn)
        penalty, squared_norm, inner = iterate.add_penalty(source.rows, row, slope, prediction)
        tallies[STEPS] += 1
        tallies[PAID] += loss + penalty
        tallies[INNERS] += inner
        tallies[SQUARED_NORMS] += squared_norm
        tallies[LARGEST] = max(tallies[LARGEST], squared_norm)

        step = schedule.scale
        if unlikely(schedule.rule != 0):
            now = Now(tallies[STEPS], schedule.steps, squared_norm, tallies[SQUARED_NORMS])
            step *= call_address(schedule.rule, schedule.constants, now)
        weight = tallies[STEPS] if schedule.weighted else 1.0
        iterate.move(source.rows, row, slope, prediction, step, weight)
