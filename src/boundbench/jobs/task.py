"""What a stage's module is handed: its job and its inputs, as `interface.Task` describes."""

from typing import TYPE_CHECKING

from boundbench.errors import InputError
from boundbench.hashing import file_digest
from boundbench.jobs.plan import MEASURING, Job, Plan
from boundbench.plugins.faults import Crash
from boundbench.plugins.load import load_plugins
from boundbench.results.records import Tables

if TYPE_CHECKING:
    from boundbench.data.dataset import Dataset


class Task:
    def __init__(self, plan: Plan, job: Job, crash: Crash | None = None) -> None:
        self.plan, self.job, self.crash = plan, job, crash
        self.name, self.plugins, self.spec = job.name, job.plugins, job.spec
        self.seed: int = job.spec["seed"]
        self.source, self.folder = plan.source, plan.folder(job.id)

    def tables(self) -> Tables:
        return Tables.parse([self.plan.tables(self.job.id)])

    def earlier(self) -> list[Task]:
        jobs = (self.plan.jobs[need] for need in self.job.needs)
        return [Task(self.plan, job) for job in jobs if job.kind in MEASURING]

    def datasets(self) -> dict[str, Dataset]:
        from boundbench.data.store import open_dataset

        jobs = (self.plan.jobs[need] for need in self.job.needs)
        return {j.name: open_dataset(self.plan.folder(j.id)) for j in jobs if j.kind == "dataset"}

    def load_plugins(self) -> None:
        path = self.plan.user_file
        load_plugins(map(path, self.job.plugins), map(path, self.plan.plugins))

    def check_files(self) -> None:
        for name, expected in self.job.files.items():
            path = self.plan.user_file(name)
            if not path.is_file() or file_digest(path) != expected:
                raise InputError(f"{name} has changed or gone since the study started")
