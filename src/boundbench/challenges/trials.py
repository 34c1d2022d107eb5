"""Runs a solver on hard problems, and counts the work, so that no budget depends on a clock."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from boundbench.challenges.families import Family
from boundbench.challenges.metered import Abandoned, FaultError, OutsideError, metered, most_work
from boundbench.challenges.setting import Arena, Knobs, Setting
from boundbench.claims.judge import Judge
from boundbench.claims.verdict import Verdict, exceeds
from boundbench.plugins.faults import blame
from boundbench.problems.problem import Problem
from boundbench.reference.certify import certify
from boundbench.reference.reference import Reference
from boundbench.solvers.judge import Measured, measured
from boundbench.solvers.run import Run, run_solver
from boundbench.solvers.solver import Params, Solver

KNOWN_SEED = 0  # of the run that an adaptive adversary watches

# Work is counted in calls of a small oracle.
_PROBLEM, _RUN = 30, 15  # to build one, and to start and measure one
_SMALL = 20_000  # a problem of so many numbers doubles the work of a call
_STEEP = "it read the function outside the domain, where it is steeper than G"


@dataclass
class Trial:
    """One problem at one horizon, and the runs on it so far."""

    arena: Arena
    family: str
    steps: int
    problem: Problem
    reference: Reference
    knobs: Knobs = field(default_factory=dict)  # all that its family read
    seeds: list[int] = field(default_factory=list)
    results: list[Measured] = field(default_factory=list)
    ratio: float = 0.0  # measured ÷ bound, less all that rounding could explain
    cost: float = 0.0  # the work of one run
    false_alarm: float = 0.0  # its share, once it has been chosen and run on fresh seeds


class Bench:
    """One solver at one choice of its parameters."""

    def __init__(self, solver: Solver, params: Params, false_alarm: float) -> None:
        self.solver = replace(solver, compile=False)  # compiling would outlast runs so small
        self.params, self.false_alarm = solver.complete(params), false_alarm
        self.work, self.calls, self.problems = 0.0, 0, 0
        self._metered = replace(self.solver, oracle=metered(solver.oracle))

    def pose(self, arena: Arena, family: Family, steps: int, knobs: Knobs) -> Trial | None:
        """A trial with no runs yet; None if the claim says nothing of this problem."""
        self.work += _PROBLEM

        def play(problem: Problem) -> Run:
            if not self._covers(problem, steps):
                raise Abandoned
            return self._play(problem, steps, KNOWN_SEED)

        setting = Setting(arena, steps, knobs, play)
        trial = self.admit(arena, family.name, steps, family.build(setting))
        return trial and replace(trial, knobs=setting.read)

    def admit(self, arena: Arena, family: str, steps: int, problem: Problem) -> Trial | None:
        if not self._covers(problem, steps):
            return None
        self.problems += 1
        reference = certify(problem, steps) if arena.online else problem.reference
        return Trial(arena, family, steps, problem, reference)

    def run(self, trial: Trial, seeds: Iterable[int]) -> None:
        """Add a run for each seed."""
        problem, before, count = trial.problem, self.work, len(trial.seeds)
        start_value = problem.played(trial.reference.rounds).value(problem.start)
        for seed in seeds:
            run = self._play(problem, trial.steps, seed)
            trial.results.append(measured(run, trial.reference, start_value))
            trial.seeds.append(seed)
        trial.cost = (self.work - before) / (len(trial.seeds) - count)
        trial.ratio = self.rules(trial).ratio(trial.results)

    def replay(self, trial: Trial, problem: Problem) -> Run:
        """Its first run, as `bb.solve` makes it, on its own problem or another."""
        with np.errstate(all="ignore"):
            return run_solver(problem, self.solver, trial.steps, trial.seeds[0], 1.0, self.params)

    def suspect(self, trial: Trial) -> bool:
        """Whether its runs are above their bound, so that a verdict is worth its cost."""
        regrets = ((each.linearised_regret or 0, each.bound) for each in trial.results)
        return exceeds(trial.ratio, 1) or any(exceeds(*pair) for pair in regrets)

    def rules(self, trial: Trial) -> Judge:
        return self.solver.judge(trial.problem, trial.false_alarm or self.false_alarm, self.params)

    def verdict(self, trial: Trial) -> Verdict:
        """Judged at the trial's share of the chance of a false alarm; it states the whole."""
        verdict = self.rules(trial).verdict(f"{self.solver.name}, T={trial.steps}", trial.results)
        return replace(verdict, false_alarm=self.false_alarm) if verdict.false_alarm else verdict

    def _covers(self, problem: Problem, steps: int) -> bool:
        constants = self.solver.constants(problem)
        if not (constants.G and constants.R) or self.solver.unmet(problem):  # steps divide by G
            return False
        try:
            return self.solver.guarantee.bound(constants, steps, **self.params) != math.inf
        except Exception as error:
            raise FaultError(f"its bound raised {blame(error)}") from error

    def _play(self, problem: Problem, steps: int, seed: int) -> Run:
        size = problem.dimension**2  # of the matrix that the objective or the method may hold
        dearness = 1 + (size + (self.solver.cost or abs)(problem.dimension)) / _SMALL
        try:
            with np.errstate(all="ignore"):
                run = run_solver(problem, self._metered, steps, seed, 1.0, self.params)
        except Abandoned:
            self.work += dearness * most_work(steps)
            raise
        except (Exception, SystemExit) as error:
            self.work += _RUN + dearness * steps
            if isinstance(error, FaultError):
                raise
            raise FaultError(f"it raised {blame(error)}") from error
        self.calls += run.oracle.calls + run.oracle.value_calls
        self.work += _RUN + dearness * max(steps, vars(run.oracle)["work"])
        if run.fault and np.isfinite(run.point).all() and not problem.domain.contains(run.point):
            raise OutsideError(run.fault, vars(run.oracle)["projected"])
        if run.fault:
            raise FaultError(run.fault)
        if vars(run.oracle)["steep"] and run.needs_slopes:
            raise FaultError(_STEEP)
        return run
