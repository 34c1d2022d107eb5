"""One solver's sweep over horizons, settings and seeds on one problem."""

import itertools
import math
import time
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from boundbench.api.plugins import describe
from boundbench.data.dataset import Dataset
from boundbench.errors import InputError
from boundbench.experiments import horizons
from boundbench.experiments.problem import OPTIMUM, SAMPLED, build, errors, store
from boundbench.experiments.tables import Row, Tables
from boundbench.hashing import derive_seed
from boundbench.problems.problem import Problem
from boundbench.reference import certificates
from boundbench.reference.certify import certify
from boundbench.reference.reference import Reference
from boundbench.solvers.audit import audit
from boundbench.solvers.catalogue import SOLVERS
from boundbench.solvers.run import Run, run_solver
from boundbench.solvers.slack import slack
from boundbench.study.convergence import ProblemSpec, Sweep

CONTROL_SCALES = (0.5, 2.0)
CONTROL_REPEATS = 20  # one run in twenty of a doubled step passes, so all pass with chance 1e-26
TUNING_REPEATS = 5
_MEASURED = ("value", "gap", "bound", "gradient_calls", "train_error", "test_error")
_TRACKED = ("row_gradients", "linearised_regret", "largest_gradient")


class Case(NamedTuple):
    params: dict[str, Any]
    step_scale: float
    steps: int
    repeat: int
    control: bool = False


def measure(
    sweep: Sweep,
    spec: ProblemSpec,
    dataset: Dataset | None,
    seed: int,
    problem_row: Row,
    problem_folder: Path,
    folder: Path,
    shard: int = 0,
    shards: int = 1,
) -> Tables:
    if problem_row["error"]:
        return {}
    sampled = spec.instance and SOLVERS[sweep.solver].guarantee.oracle == "sample"
    variant = SAMPLED if sampled else None
    problem = build(sweep.problem, spec, dataset, seed, problem_row["radius"], variant)
    references = References(sweep.problem, variant, problem, problem_folder, folder)
    runner = Runner(sweep, problem, dataset, seed, references)
    tables = runner.tables(bool(spec.instance), shard, shards)
    return tables | {"references": references.rows}


class References:
    """The optimum that each run is judged against, certified when first needed."""

    def __init__(
        self, name: str, variant: str | None, problem: Problem, own_folder: Path, folder: Path
    ) -> None:
        self.name, self.variant, self.problem, self.folder = name, variant, problem, folder
        self.rows: list[Row] = []
        self.known: dict[int | None, tuple[Reference, float]] = {}
        if variant is None:
            self.known[None] = certificates.load(own_folder / OPTIMUM), problem.value(problem.start)

    def at(self, rounds: int | None) -> tuple[Reference, float]:
        """The reference, and the value of a solver that never moves."""
        if rounds not in self.known:
            reference = certify(self.problem, rounds)
            path = self.folder / (f"rounds-{rounds}.npz" if rounds else f"{self.variant}.npz")
            self.rows.append(store(self.name, self.variant, reference, path))
            self.known[rounds] = reference, self.problem.played(rounds).value(self.problem.start)
        return self.known[rounds]


class Runner:
    def __init__(
        self,
        sweep: Sweep,
        problem: Problem,
        data: Dataset | None,
        seed: int,
        references: References,
    ) -> None:
        self.sweep, self.problem, self.data, self.references = sweep, problem, data, references
        self.solver = SOLVERS[sweep.solver]
        self.guarantee = self.solver.guarantee
        self.constants = problem.constants_for(self.guarantee.oracle)
        self.seed = derive_seed(seed, "runs", sweep.problem, sweep.solver)
        self.names = {"problem": sweep.problem, "solver": sweep.solver}

    def tables(self, tight: bool, shard: int, shards: int) -> Tables:
        sweep = self.sweep
        try:
            plan = self._horizons(tight)
        except (Exception, SystemExit) as error:
            unmet = isinstance(error, InputError) and not self.solver.plugin
            stopped = {"status": "premise_failed" if unmet else "failed"}
            stopped["note"] = str(error) if unmet else describe(error)
            return {"sweeps": [self._summary({}) | stopped] if shard == 0 else []}
        scales = sweep.step_scales if self.solver.scalable else [1.0]
        settings = list(itertools.product(sweep.settings, scales))
        tables: Tables = {"convergence": [], "timings": []}
        if sweep.tune and len(settings) > 1:
            settings, tuning = self._tune(settings, plan.steps[-1])
            tables["tuning"] = tuning if shard == 0 else []
        for case in self._cases(settings, plan.steps)[shard::shards]:
            row, timing = self._measure(case)
            tables["convergence"].append(row)
            tables["timings"] += timing
        if shard == 0:
            tables["sweeps"] = [
                self._summary(params) | self._checks(params, plan, tables["convergence"])
                for params in {spell(params): params for params, _ in settings}.values()
            ]
            tables["slack"] = self._slack(plan.steps[-1]) if self.solver.scalable else []
        return tables

    def _horizons(self, tight: bool) -> horizons.Horizons:
        """Also the first run, which meets any unmet premise, and compiles off the clock."""
        sweep, problem, solver = self.sweep, self.problem, self.solver
        if solver.plugin:
            self._attempt(Case(sweep.settings[0], 1.0, 2, 0), "warm-up")
        else:
            run_solver(problem, solver, 2, 0)
        reference, start_value = self.references.at(None)
        gap, params = start_value - reference.upper, solver.complete(sweep.settings[0])
        informative = gap > 1e-7 * abs(start_value)
        first = horizons.informative_from(problem, solver, gap, params) if informative else None
        if sweep.steps != "auto" or tight:
            steps = horizons.TIGHT_STEPS if sweep.steps == "auto" else sweep.steps
            return horizons.Horizons(steps, first, capped=False)
        return horizons.automatic(problem, solver, first, sweep.max_work)

    def _cases(self, settings: list[tuple[dict[str, Any], float]], steps: list[int]) -> list[Case]:
        random = self.guarantee.random
        repeats = range(self.sweep.repeats if random else 1)
        cases = [
            Case(*setting, T, repeat) for T in steps for setting in settings for repeat in repeats
        ]
        if self.sweep.controls and self.solver.scalable:
            cases += [
                Case({}, scale, horizons.TIGHT_STEPS[-1], repeat, control=True)
                for scale in CONTROL_SCALES
                for repeat in range(CONTROL_REPEATS if random else 1)
            ]
        return cases

    def _attempt(self, case: Case, purpose: str) -> tuple[Run | None, str | None, float]:
        """The run, or why there is none; and the seconds that it took."""
        seed = derive_seed(self.seed, purpose, case.steps, case.repeat)
        try:
            started = time.perf_counter()
            run = run_solver(
                self.problem, self.solver, case.steps, seed, case.step_scale, case.params
            )
            seconds = time.perf_counter() - started
            if self.guarantee.formula and not run.bound >= 0:
                return None, f"its bound is {run.bound}", seconds
        except (Exception, SystemExit) as error:
            return None, f"it raised {describe(error)}", math.nan
        return None if run.fault else run, run.fault, seconds

    def _measure(self, case: Case) -> tuple[Row, list[Row]]:
        run, fault, seconds = self._attempt(case, "measure")
        place = self.names | case._asdict() | {"params": spell(case.params)}
        reference, start_value = self.references.at(
            case.steps if self.guarantee.oracle == "stream" else None
        )
        row = place | dict.fromkeys((*_MEASURED, *_TRACKED))
        row |= {"D": self.constants.D, "G": self.constants.G, "start_value": start_value}
        row |= {"lower": reference.lower, "upper": reference.upper, "fault": fault}
        if run is None:
            return row, []
        bound = self.guarantee.bound(self.constants, case.steps) if case.control else run.bound
        row |= errors(self.problem, self.data, run.point) | {
            "value": run.value,
            "gap": run.value - reference.lower,
            "bound": None if math.isnan(bound) else bound,
            "gradient_calls": run.gradient_calls,
            "row_gradients": run.row_gradients,
            "linearised_regret": run.linearised_regret if self.guarantee.linear else None,
            "largest_gradient": run.ledger.largest_gradient if run.ledger else None,
        }
        subject = f"{self.sweep.problem} / {self.sweep.solver}"
        return row, [{"stage": "run", "subject": subject, "seconds": seconds} | place]

    def _tune(self, settings: list[Any], steps: int) -> tuple[list[Any], list[Row]]:
        """The setting with the lowest mean value, on seeds that the measured runs never use."""
        scores = []
        repeats = range(TUNING_REPEATS if self.guarantee.random else 1)
        for params, scale in settings:
            runs = [self._attempt(Case(params, scale, steps, n), "tune")[0] for n in repeats]
            scores.append(fmean(run.value if run else math.inf for run in runs))
        best = scores.index(min(scores))
        scaled = self.solver.scalable
        named = [params | ({"step_scale": scale} if scaled else {}) for params, scale in settings]
        edges = [key for key, value in named[best].items() if _at_edge(value, key, named)]
        rows = [
            self.names
            | {"params": spell(params), "mean_value": score if score < math.inf else None}
            | {"chosen": index == best, "at_edge": ", ".join(edges) if index == best else ""}
            for index, (params, score) in enumerate(zip(named, scores, strict=True))
        ]
        # A setting that failed is measured as well, so that its failure is reported.
        kept = [s for i, s in enumerate(settings) if i == best or scores[i] == math.inf]
        return kept, rows

    def _summary(self, params: dict[str, Any]) -> Row:
        guarantee = self.guarantee
        return self.names | {
            "params": spell(params),
            "title": guarantee.title,
            "oracle": guarantee.oracle,
            "claim": guarantee.claim if guarantee.formula else None,
            "plugin": self.solver.plugin,
            "linear": guarantee.linear,
            **dict.fromkeys(("status", "note", "audit", "audited", "informative_from", "capped")),
            **self.constants._asdict(),
        }

    def _checks(self, params: dict[str, Any], plan: horizons.Horizons, rows: list[Row]) -> Row:
        faults = [row["fault"] for row in rows if row["fault"] and row["params"] == spell(params)]
        audited = self.solver.rule is not None and not faults
        return {
            "status": "failed" if faults else "ran",
            "note": faults[0] if faults else None,
            "audit": audit(self.problem, self.solver, self.seed) if audited else None,
            "audited": audited,
            "informative_from": plan.informative_from,
            "capped": plan.capped,
        }

    def _slack(self, steps: int) -> list[Row]:
        reference, _ = self.references.at(steps if self.guarantee.oracle == "stream" else None)
        seed = derive_seed(self.seed, "measure", steps, 0)
        stages = slack(self.problem, self.solver, steps, seed, reference.point)
        return [
            self.names | {"steps": steps, "stage": stage, "name": name, "value": value}
            for stage, (name, value) in enumerate(stages.items())
        ]


def spell(params: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in params.items())


def _at_edge(value: Any, key: str, settings: list[dict[str, Any]]) -> bool:
    values = [setting[key] for setting in settings]
    numeric = all(isinstance(v, int | float) and not isinstance(v, bool) for v in values)
    return numeric and min(values) < max(values) and value in (min(values), max(values))
