"""One solver's sweep over horizons, settings and seeds on one problem."""

import itertools
import math
from pathlib import Path

from boundbench.claims.judge import infinite_bound
from boundbench.data.dataset import Dataset
from boundbench.errors import InputError, raise_if_machine_failed
from boundbench.experiments.convergence.cost import TIGHT_STEPS
from boundbench.experiments.convergence.horizons import Horizons, horizons
from boundbench.experiments.convergence.names import check_names
from boundbench.experiments.convergence.problem import SAMPLED, build, inputs
from boundbench.experiments.convergence.problem_row import ProblemRow
from boundbench.experiments.convergence.problem_spec import ProblemSpec
from boundbench.experiments.convergence.records import RunRow, Slack, SweepRow, Tuning, spell
from boundbench.experiments.convergence.runner import Attempt, Case, References, Runner
from boundbench.experiments.convergence.spec import Sweep
from boundbench.experiments.convergence.tuning import Setting, tune
from boundbench.experiments.interface import Task
from boundbench.plugins.faults import Crash, blame
from boundbench.results.records import Record, Tables, where
from boundbench.solvers.catalogue import SOLVERS
from boundbench.solvers.descent.audit import audit
from boundbench.solvers.descent.slack import slack
from boundbench.solvers.run import run_solver
from boundbench.solvers.solver import Params, StepRule

_WARM_UP = 2  # steps
_SOME_HORIZONS = (*range(1, 1025), TIGHT_STEPS[-1], 10**6)  # a theorem covers one of them at least
TRACED_REPEATS = 5
MOST_REPEATS = 2000
_SURE = 1e-12  # runs stop at this false alarm, so that a study can change its own and rerun nothing
_SPARE_WORK = 4  # times `max_work`, for the runs that are added at one horizon
CONTROL_SCALES = (0.5, 2.0)
CONTROL_REPEATS = 20  # one run in twenty of a doubled step passes, so all pass with chance 1e-26


def check(task: Task) -> None:
    sweep = Sweep(**task.spec["sweep"])
    check_names({sweep.problem: ProblemSpec(**task.spec["problem"])}, [sweep])


def run(task: Task, folder: Path) -> list[Record]:
    (problem,) = task.earlier()
    given = Sweep(**task.spec["sweep"]), *inputs(task), task.seed
    share = task.spec["shard"], task.spec["shards"]
    row = problem.tables()[ProblemRow][0]
    return measure(*given, row, problem.folder, folder, *share, task.crash)


def measure(
    sweep: Sweep,
    spec: ProblemSpec,
    dataset: Dataset | None,
    seed: int,
    problem_row: ProblemRow,
    problem_folder: Path,
    folder: Path,
    shard: int = 0,
    shards: int = 1,
    crash: Crash | None = None,
) -> list[Record]:
    """Shards share out the runs. What describes the whole sweep comes from the first."""
    if problem_row.error:
        return []
    sampled = spec.instance and SOLVERS[sweep.solver].oracle.random
    variant = SAMPLED if sampled else None
    problem = build(sweep.problem, spec, dataset, seed, problem_row.radius, variant)
    references = References(sweep.problem, variant, problem, problem_folder, folder)
    runner = Runner(sweep, problem, dataset, seed, references)
    if crash:
        rows = _crashed(sweep, runner, crash, shard)
    else:
        rows = _sweep(sweep, runner, bool(spec.instance), shard, shards)
    return [*rows, *references.rows]


def _sweep(sweep: Sweep, runner: Runner, tight: bool, shard: int, shards: int) -> list[Record]:
    try:
        _warm_up(sweep, runner)
        planned = {spell(p): horizons(sweep, runner, p, tight) for p in sweep.settings}
    except InputError as error:
        raise_if_machine_failed(error)
        return [] if shard else [_summary(runner, {}, "premise_failed", str(error))]
    except (Exception, SystemExit) as error:
        why = blame(error)
        return [] if shard else [_summary(runner, {}, "failed", why)]
    scales = sweep.step_scales if runner.solver.scalable else [1.0]
    settings, tuning = list(itertools.product(sweep.settings, scales)), list[Tuning]()
    longest = {name: max(own.steps, default=0) for name, own in planned.items()}
    if sweep.tune and len(settings) > 1:
        ends = [longest[spell(params)] for params, _ in settings]
        settings, tuning = tune(runner, settings, ends, budgeted=bool(sweep.passes))
    rows: list[Record] = []
    cases = _cases(sweep, runner, settings, planned)[shard::shards]
    for _, group in itertools.groupby(cases, lambda case: case._replace(repeat=0)):
        own = list(group)
        traced = not tight and own[0].steps == longest[spell(own[0].params)]
        rows += _repeats(
            runner, own, traced, spare=range(sweep.repeats + shard, MOST_REPEATS, shards)
        )
    if shard:
        return rows
    runs = Tables(rows)[RunRow]
    for name, params in {spell(params): params for params, _ in settings}.items():
        rows.append(_findings(runner, params, planned[name], runs))
    return [*rows, *tuning, *_slack(runner, max(longest.values()))]


def _repeats(runner: Runner, cases: list[Case], traced: bool, spare: range) -> list[Record]:
    """Runs that differ in their seeds; and more from `spare` while they are above the bound."""
    sweep, first = runner.sweep, cases[0]
    # Tracing takes a pass over the data for each point, so only a comparison gets several traces.
    traces = (TRACED_REPEATS if sweep.passes else 1) if traced else 0
    rules = runner.solver.judge(runner.problem, _SURE, first.params)
    affordable = int(_SPARE_WORK * sweep.max_work / (runner.step_cost * first.steps))
    seeds = iter(() if first.control else spare[: affordable // spare.step])
    rows: list[Record] = []
    while cases:
        for case in cases:
            rows += runner.rows(case, runner.attempt(case, "measure", case.repeat < traces))
        wanted = rules.more_runs(Tables(rows)[RunRow])
        cases = [first._replace(repeat=repeat) for repeat in itertools.islice(seeds, wanted)]
    return rows


def _crashed(sweep: Sweep, runner: Runner, crash: Crash, shard: int) -> list[Record]:
    """The runs were lost with their process, so the sweep's one finding is the crash."""
    case = Case(*crash.during) if crash.during else Case(sweep.settings[0], 1.0, _WARM_UP, 0)
    if shard:
        return runner.rows(case, Attempt(None, f"it {crash.how}"))
    when = f"at T={case.steps} " if crash.during else ""
    which = f" with {spell(case.params)}" if crash.during and len(sweep.settings) > 1 else ""
    note = f"{when}it {crash.how}{which}"
    return [_summary(runner, params, "failed", note) for params in sweep.settings]


def _warm_up(sweep: Sweep, runner: Runner) -> None:
    """A first run, which meets any unmet premise, and compiles off the clock."""
    problem, solver = runner.problem, runner.solver
    params = solver.complete(sweep.settings[0])
    if premise := solver.unmet(problem):
        raise InputError(f"{solver.name} needs {premise}")
    bounds = (solver.guarantee.bound(runner.constants, steps, **params) for steps in _SOME_HORIZONS)
    if all(bound == math.inf for bound in bounds):
        raise InputError(infinite_bound(runner.constants))
    if solver.plugin:
        runner.attempt(Case(sweep.settings[0], 1.0, _WARM_UP, 0), "warm-up")
    else:
        run_solver(problem, solver, _WARM_UP, 0, 1.0, {})


def _cases(
    sweep: Sweep, runner: Runner, settings: list[Setting], planned: dict[str, Horizons]
) -> list[Case]:
    cases = [
        Case(params, scale, steps, repeat)
        for params, scale in settings
        for steps in planned[spell(params)].steps
        for repeat in runner.repeats(sweep.repeats)
    ]
    if sweep.controls and runner.solver.scalable:
        wrong = itertools.product(CONTROL_SCALES, runner.repeats(CONTROL_REPEATS))
        cases += [Case({}, scale, TIGHT_STEPS[-1], repeat, control=True) for scale, repeat in wrong]
    return cases


def _summary(runner: Runner, params: Params, status: str, note: str) -> SweepRow:
    guarantee = runner.guarantee
    spell_bound = runner.solver.plugin and status != "failed"  # the bound may be what crashed
    return SweepRow(
        **runner.names,
        params=spell(params),
        title=runner.solver.title,
        oracle=runner.solver.oracle.name,
        claim=guarantee.claim if guarantee.formula else None,
        plugin=runner.solver.plugin,
        linear=guarantee.linear,
        measure=guarantee.measure.name,
        delta=runner.solver.delta(params),
        status=status,
        note=note,
        passes=runner.sweep.passes,
        sequential=True,
        formula=guarantee.as_text(runner.solver.function) if spell_bound else "",
        **runner.constants._asdict(),
    )


def _findings(runner: Runner, params: Params, planned: Horizons, runs: list[RunRow]) -> SweepRow:
    if not planned.steps:
        why = f"one step costs more than the budget; raise passes above {runner.sweep.passes:g}"
        return _summary(runner, params, "premise_failed", why)
    fault = next((run.fault for run in where(runs, params=spell(params)) if run.fault), "")
    row = _summary(runner, params, "failed" if fault else "ran", fault)
    row.informative_from, row.capped = planned.informative_from, planned.capped
    row.audited = False
    if isinstance(runner.solver, StepRule) and not fault:
        row.audited = True
        row.audit = audit(runner.problem, runner.solver, runner.seed("audit", 0))
    return row


def _slack(runner: Runner, steps: int) -> list[Slack]:
    if not (steps and isinstance(runner.solver, StepRule) and runner.solver.scalable):
        return []
    best = runner.reference(steps)[0].point
    stages = slack(runner.problem, runner.solver, steps, runner.seed("measure", steps), best)
    return [
        Slack(**runner.names, steps=steps, stage=stage, name=name, value=value)
        for stage, (name, value) in enumerate(stages.items())
    ]
