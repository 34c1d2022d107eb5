"""How much arithmetic a sweep takes: for `steps: auto`, for resources and for limits."""

from boundbench.problems.problem import Oracle
from boundbench.study.convergence import Sweep
from boundbench.theory.guarantees import GUARANTEES

_COMPILED_STEP = 20  # a step's fixed cost, in numbers touched
_INTERPRETED_STEP = 20_000
_USUAL_REPEATS = 20


def step_cost(oracle: Oracle, rows: int, stored: float, compiled: bool = True) -> float:
    """Numbers touched by one step on data of `stored` numbers."""
    touched = stored if oracle == "full" else stored / rows
    return touched + (_COMPILED_STEP if compiled else _INTERPRETED_STEP)


def most_steps(oracle: Oracle, cost: float, max_work: float) -> int:
    """The cap on `steps: auto`. One-row solvers share it among the usual number of repeats."""
    return max(1, int(max_work / cost / (1 if oracle == "full" else _USUAL_REPEATS)))


def sweep_work(sweep: Sweep, rows: int, stored: float) -> float:
    """An estimate from above, for a plugin too, made without loading the data."""
    known = GUARANTEES.get(sweep.solver)
    oracles: list[Oracle] = [known.oracle] if known else ["full", "sample"]
    estimates = []
    for oracle in oracles:
        cost = step_cost(oracle, rows, stored, compiled=known is not None)
        auto = sweep.steps == "auto"
        steps = 2 * most_steps(oracle, cost, sweep.max_work) if auto else sum(sweep.steps)
        estimates.append(cost * steps * (sweep.repeats if oracle == "sample" else 1))
    return max(estimates) * len(sweep.settings) * len(sweep.step_scales)
