"""Run one entry of `boosting:`."""

from pathlib import Path

from boundbench.errors import located
from boundbench.experiments import boosting
from boundbench.experiments.tables import Tables
from boundbench.jobs.task import Task
from boundbench.study.learning import BoostingSpec


def _spec(task: Task) -> BoostingSpec:
    return BoostingSpec(**task.job.spec["boosting"])


def check(task: Task) -> None:
    with located(f"boosting.{task.job.name}"):
        boosting.check(_spec(task), task.dataset())


def run(task: Task, _folder: Path) -> Tables:
    return boosting.measure(task.job.name, _spec(task), task.dataset(), task.seed)
