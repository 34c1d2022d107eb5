"""Steps of the descent loop on an objective with no data, so that Python gives each gradient."""

from typing import TYPE_CHECKING

from boundbench.compiled.jit import bind
from boundbench.solvers.descent.iterates import Plain
from boundbench.solvers.descent.loop import PAID, STEPS, descend

if TYPE_CHECKING:
    from boundbench.solvers.descent.driver import Descent
    from boundbench.solvers.descent.gradients import Given


def advance_in_python(descent: Descent, source: Given, steps: int) -> None:
    objective, oracle, tallies = descent.problem.objective, descent.oracle, descent.tallies
    assert isinstance(descent.iterate, Plain)
    step = bind(descend, source, descent.iterate, descent.schedule, tallies, 1)
    w, gradient, first = descent.iterate.w, source.rows.values, int(tallies[STEPS])
    for done in range(first, first + steps):
        loss = objective.row(done % objective.size) if oracle.online else objective
        gradient[:] = loss.sample_gradient(w, descent.rng) if oracle.random else loss.gradient(w)
        if descent.pays:
            tallies[PAID] += loss.value(w)
        step()
        if not descent.problem.domain.compiles:
            w[:] = descent.problem.project(w)
