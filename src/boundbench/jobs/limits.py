"""What a job is estimated to need, and the sizes beyond which a study is refused."""

import math
from typing import NamedTuple

import psutil

from boundbench.errors import InputError
from boundbench.jobs.plan import Job, Plan
from boundbench.problems.losses import LOSSES
from boundbench.study.convergence import Sweep
from boundbench.theory.guarantees import GUARANTEES

NUMBERS_A_SECOND = 1e9
SHARD_SECONDS = 120
MOST_JOBS = 20_000
MOST_RUNS = 2_000_000
MOST_DAYS_A_JOB = 30

_INTERPRETER_MEGABYTES = 700
_AUTO_HORIZONS = 9


class Size(NamedTuple):
    rows: int = 1
    features: int = 100
    stored: int = 100

    def megabytes(self, copies: float) -> int:
        """For a job that holds this many copies of the data, and a few vectors."""
        each = 8 if self.stored >= self.rows * self.features else 12
        data = copies * each * self.stored + 64 * (self.rows + self.features)
        return _INTERPRETER_MEGABYTES + math.ceil(data / 1e6)


def count_runs(sweep: Sweep) -> int:
    horizons = _AUTO_HORIZONS if sweep.steps == "auto" else len(sweep.steps)
    settings = math.prod(len(values) for values in sweep.params.values())
    known = GUARANTEES.get(sweep.solver)
    repeats = sweep.repeats if known is None or known.oracle == "sample" else 1
    return horizons * settings * len(sweep.step_scales) * repeats


def count_shards(sweep: Sweep, work: float) -> int:
    """This ignores the number of cores, so that every machine plans the same jobs."""
    return max(1, min(count_runs(sweep), math.ceil(work / NUMBERS_A_SECOND / SHARD_SECONDS)))


def priority(job: Job) -> int:
    """The longest first. Sweeps wait for their problem, so problems go ahead of all."""
    losses = job.spec.get("problem", {}).get("loss")
    effort = LOSSES[losses[0]].effort if losses else 1.0
    return 10**9 * (job.kind == "problem") + round(100 * effort * job.seconds)


def refuse_beyond(estimate: float, most: int, unit: str, cure: str) -> None:
    if estimate > most:
        raise InputError(f"about {estimate:,.0f} {unit} are beyond the limit of {most:,}; {cure}")


def machine_megabytes() -> int:
    return psutil.virtual_memory().total // 10**6


def check_memory(plan: Plan, megabytes: int) -> None:
    for job in plan.jobs.values():
        if job.megabytes > megabytes and not plan.is_done(job):
            raise InputError(
                f"{job.kind} {job.name} needs about {job.megabytes:,} MB of memory, and there are "
                f"{megabytes:,} MB; use fewer rows, a cluster, or a larger --resources mem_mb=N"
            )
