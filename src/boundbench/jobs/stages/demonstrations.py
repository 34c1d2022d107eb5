"""Run the section `demonstrations:`."""

from pathlib import Path

import boundbench.experiments.demonstrations.run as demonstrations
from boundbench.errors import located
from boundbench.experiments.tables import Tables
from boundbench.jobs.task import Task
from boundbench.study.demonstrations import DemonstrationsSpec


def _spec(task: Task) -> DemonstrationsSpec:
    return DemonstrationsSpec(**task.job.spec["demonstrations"])


def check(task: Task) -> None:
    with located("demonstrations"):
        demonstrations.check(_spec(task), task.datasets())


def run(task: Task, _folder: Path) -> Tables:
    return demonstrations.measure(_spec(task), task.datasets(), task.seed)
