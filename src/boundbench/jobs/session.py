"""What the Snakefile calls: to get its plan, and as a run starts and ends."""

import os
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from boundbench.errors import InputError
from boundbench.jobs.handover import ADDRESS_VARIABLE
from boundbench.jobs.limits import check_memory, machine_megabytes
from boundbench.jobs.outcome import REFUTED, STOPPED, VERDICTS, conclude, plain_errors
from boundbench.jobs.outputs import claim, prune, write_text
from boundbench.jobs.plan import Plan
from boundbench.jobs.planner import make_plan
from boundbench.jobs.template import start_template, stop_template
from boundbench.study.load import load_study

# Cluster jobs read the Snakefile again. They take the plan from here, so that they hash no data
# and are not upset by an edit to the study.
PLAN_VARIABLE = "BOUNDBENCH_PLAN"


def freeze(files: list[Path], overrides: Mapping[str, Any]) -> None:
    if len(files) > 1:
        raise InputError(f"a study is one file, and {len(files)} were given")
    plan = make_plan(load_study(files[0], overrides))
    write_text(plan.path, plan.dumps())
    os.environ[PLAN_VARIABLE] = str(plan.path)


class Session:
    def __init__(self, workflow: Any, default_study: Path) -> None:
        self.workflow = workflow
        self.interrupted = False
        with plain_errors():
            if PLAN_VARIABLE not in os.environ:
                settings = workflow.config_settings
                freeze(list(settings.configfiles) or [default_study], settings.config)
            self.plan = plan = Plan.read(Path(os.environ[PLAN_VARIABLE]))
            # A failed check takes the gate with it, and without it Snakemake would redo every job.
            if plan.gate.parent.exists() and not plan.gate.exists():
                plan.gate.touch()
        # The system drops this lock when its process dies, so there is never one to clear away.
        self.lock = FileLock(plan.results / "jobs" / "lock", timeout=0)

    def start(self) -> None:
        plan = self.plan
        with plain_errors():
            if self.workflow.local_exec:
                given = self.workflow.global_resources.get("mem_mb").value
                check_memory(plan, given or machine_megabytes())
            claim(plan.results)
            claim(plan.reports)
            try:
                self.lock.acquire()
            except Timeout:
                raise InputError(
                    f"the study {plan.name!r} is already running in this folder; wait or stop it"
                ) from None
            for job_id in (VERDICTS, *(j.id for j in plan.jobs.values() if not plan.is_done(j))):
                plan.log(job_id).unlink(missing_ok=True)
        if self.workflow.local_exec and not all(map(plan.is_done, plan.jobs.values())):
            os.environ[ADDRESS_VARIABLE] = start_template()
        else:
            stop_template()
        signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *_: Any) -> None:
        """Snakemake swallows the interrupt, and would report the stopped jobs as failures."""
        self.interrupted = True
        raise KeyboardInterrupt

    def end(self, succeeded: bool) -> None:
        code, message = STOPPED if self.interrupted else conclude(self.plan, succeeded)
        finished = code in (0, REFUTED)
        if finished and self.plan.log(VERDICTS).exists():
            prune(self.plan)
        if message:
            print(message, file=sys.stdout if finished else sys.stderr, flush=True)
        if code:
            sys.exit(code)
