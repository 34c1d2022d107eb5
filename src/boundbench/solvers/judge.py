"""`bb.judge`: hold runs against their guarantee."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from boundbench.claims.verdict import Verdict
from boundbench.errors import InputError
from boundbench.reference.reference import Reference
from boundbench.solvers.run import Run


class Measured(NamedTuple):
    """A run beside its reference, as the judge reads it."""

    steps: int
    start_value: float
    lower: float
    upper: float
    fault: str | None
    strayed: bool
    value: float = math.nan
    bound: float = math.nan
    gradient_calls: int | None = None
    value_calls: int | None = None
    row_gradients: int | None = None
    linearised_regret: float | None = None
    measured: float = math.nan
    start_measured: float = math.nan
    doubt: float = math.nan


def measured(run: Run, reference: Reference, start_value: float) -> Measured:
    known = run.steps, start_value, reference.lower, reference.upper, run.fault, run.strayed
    if run.fault:
        return Measured(*known)
    guarantee, problem = run.method.guarantee, run.problem
    cost = run.gradient_calls, run.oracle.value_calls, run.row_gradients
    regret = run.linearised_regret if guarantee.linear else None
    found = Measured(*known, run.value, run.bound, *cost, regret)
    if not (at := guarantee.measure.at):
        return found
    end, start = (at(problem, run.constants, reference, w) for w in (run.point, problem.start))
    return found._replace(measured=end.value, start_measured=start.value, doubt=end.doubt)


def judge(runs: Run | Sequence[Run], reference: Reference, false_alarm: float = 1e-9) -> Verdict:
    """Hold runs against their solver's guarantee, by the same rules as a study.

    Args:
        runs: One run, or several that differ only in their seeds.
        reference: The certified optimum of their problem, from `bb.certify`.
        false_alarm: The greatest chance of refuting a true claim about a random solver.

    Returns:
        The verdict: "holds", "refuted", "inconclusive" or "premise_failed", with its numbers.
    """
    runs = [runs] if isinstance(runs, Run) else list(runs)
    _check_match(runs, reference, false_alarm)
    first, problem = runs[0], runs[0].problem
    start_value = problem.played(first.rounds).value(problem.start)
    results = [measured(run, reference, start_value) for run in runs]
    rules = first.method.judge(problem, false_alarm, first.params)
    return rules.verdict(f"{first.solver}, T={first.steps}", results)


def _check_match(runs: list[Run], reference: Reference, false_alarm: float) -> None:
    if not (
        runs and all(isinstance(run, Run) for run in runs) and isinstance(reference, Reference)
    ):
        raise InputError("judge takes what solve returns, then what certify returns")
    if not 0 < false_alarm < 1:
        raise InputError(f"false_alarm must lie between 0 and 1, not {false_alarm!r}")
    first = runs[0]
    for problem in {run.problem for run in runs}:
        problem.objective.check_unchanged(thorough=True)
    settings = [(r.problem.key, r.solver, r.steps, r.step_scale, r.params) for r in runs]
    if settings.count(settings[0]) < len(runs) or len({run.seed for run in runs}) < len(runs):
        raise InputError("runs that are judged together must differ in their seeds, and only so")
    if reference.problem_key != first.problem.played(first.rounds).key:
        rounds = f", rounds={first.rounds}" if first.rounds else ""
        raise InputError(
            f"this reference is not for the problem that {first.solver} ran on; "
            f"use certify(run.problem{rounds})"
        )
