"""From a study to its jobs."""

import os
import re
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from boundbench.data.sizes import estimate_size
from boundbench.errors import InputError, located, raise_if_machine_failed
from boundbench.experiments import kinds
from boundbench.experiments.interface import NUMBERS_A_SECOND, JobSpec, Size, refuse_beyond
from boundbench.hashing import code_digest, digest, file_digest
from boundbench.jobs.plan import MEASURING, Job, Plan
from boundbench.jobs.sources import stage_digest, versions
from boundbench.jobs.used import StoredJobs
from boundbench.study.load import StudyFile

MOST_DAYS_A_JOB = 30
_PASSES_TO_LOAD = 200
_WORK_A_ROW = 2e5  # to judge it and write it
_MEGABYTES_A_ROW = 0.005


def make_plan(loaded: StudyFile, as_last_run: bool = False) -> Plan:
    """With `as_last_run`, untracked jobs are those of the latest run, and not new ones."""
    with located(str(loaded.path)):
        try:
            return _Planner(loaded, as_last_run).fill()
        except OSError as error:
            raise_if_machine_failed(error)
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


class _Planner:
    def __init__(self, loaded: StudyFile, as_last_run: bool) -> None:
        self.loaded = loaded
        self.study = study = loaded.study
        self.plan = Plan(
            study.name, str(loaded.path), loaded.folder, Path("results", study.name), {}
        )
        self.added: list[JobSpec] = []
        self.ids: dict[tuple[str, str], str] = {}
        self.hash = cache(lambda name: file_digest(self.plan.user_file(name)))
        self.plugins_for = cache(self._plugins_for)
        self.stored = StoredJobs(self.plan, study.plugins, as_last_run or study.reuse_untracked)

    def fill(self) -> Plan:
        sizes: dict[str | None, Size] = {None: Size()}
        for name, spec in sorted(self.study.datasets.items()):
            with located(f"datasets.{name}"):
                size = sizes[name] = Size(*estimate_size(spec.relative_to(self.loaded.folder)))
            work, memory = _PASSES_TO_LOAD * size.stored, size.megabytes(copies=3)
            self.add(JobSpec("dataset", name, {"dataset": spec}, work, memory, files=spec.files()))
        wanted = [job for kind in kinds.modules("plan") for job in kind.jobs(self.study, sizes)]
        awaited = {(earlier.rule, earlier.name) for job in wanted for earlier in job.after}
        for job in wanted:
            self.add(job, first=(job.rule, job.name) in awaited)
        self.add_ending(sum(job.rows for job in wanted))
        return self.plan

    def _plugins_for(self, name: str) -> list[str]:
        """The listed files that define a function of this name; or, if none does, all of them."""
        definition = re.compile(rb"\bdef\s+%b\s*\(" % re.escape(name.encode()))
        listed = self.study.plugins
        own = [p for p in listed if definition.search(self.plan.user_file(p).read_bytes())]
        return own or listed

    def add(self, job: JobSpec, first: bool = False) -> None:
        """Jobs that others wait for go `first`; otherwise the longest do."""
        kind, name, listed = job.rule, job.name, self.study.plugins
        own = {file for function in job.functions for file in self.plugins_for(function)}
        plugins = [file for file in listed if file in own or kind == "check"]
        hashes = {str(path): self.hash(str(path)) for path in (*job.files, *plugins)}
        spec = {"seed": self.study.seed} | {
            key: value.model_dump(mode="json") if isinstance(value, BaseModel) else value
            for key, value in job.spec.items()
        }
        ids = [self.ids[earlier.rule, earlier.name] for earlier in job.after]
        ids += [self.ids["dataset", data] for data in job.data if data]
        order = [plugins] if plugins else []  # of two definitions, the later counts
        key = digest(kind, name, spec, ids, hashes, stage_digest(kind, bool(plugins)), *order)[:16]
        if plugins:
            key = self.stored.key(kind, name, key)
        seconds = job.work / NUMBERS_A_SECOND
        with located(f"{kind} {name}"):
            cure = "ask for fewer steps, rounds or rows"
            refuse_beyond(seconds / 86400, MOST_DAYS_A_JOB, "days of work", cure)
        priority = (10**9 if first else 0) + round(100 * job.effort * seconds)
        made = Job(kind, name, key, spec, ids, hashes, plugins, seconds, job.megabytes, priority)
        self.plan.jobs[made.id], self.ids[kind, name] = made, made.id
        self.added.append(job)

    def add_ending(self, rows: int) -> None:
        """The check of all inputs, which precedes the measuring; then tables and report."""
        study, datasets = self.study, [job for job in self.added if job.rule == "dataset"]
        work = sum(job.work for job in datasets)
        memory = max([Size().megabytes(copies=3), *(job.megabytes for job in datasets)])
        checked = {"jobs": [job.id for job in self.plan.of_kind(*MEASURING)]}
        self.add(JobSpec("check", "inputs", checked, work, memory, after=datasets))
        inputs = self.plan.of_kind("dataset", "check")
        origin = study.model_dump(include={"name", "title", "seed", "false_alarm", "delta"}) | {
            "study": self.loaded.text,
            "resolved": study.model_dump(mode="json", exclude_none=True),
            "versions": versions(),
            "code": code_digest(""),
            "files": {k: v for job in inputs for k, v in job.files.items()},
            "folder": os.path.relpath(self.loaded.folder.resolve(), self.plan.results.resolve()),
        }
        work = 2e10 + _WORK_A_ROW * rows
        memory = Size().megabytes(copies=1) + round(_MEGABYTES_A_ROW * rows)
        self.add(JobSpec("tables", "all", origin, work, memory, after=list(self.added)))
        self.add(JobSpec("report", "all", {}, work, memory, after=self.added[-1:]))
