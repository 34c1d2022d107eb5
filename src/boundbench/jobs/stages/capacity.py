"""Run one entry of `capacity:`."""

from pathlib import Path

from boundbench.experiments import capacity
from boundbench.experiments.tables import Tables
from boundbench.jobs.task import Task
from boundbench.study.learning import CapacitySpec


def run(task: Task, _folder: Path) -> Tables:
    return capacity.measure(task.job.name, CapacitySpec(**task.job.spec["capacity"]), task.seed)
