"""Run one entry of `generalization:`."""

from pathlib import Path

from boundbench.data.spec import DatasetSpec
from boundbench.errors import located
from boundbench.experiments import generalization
from boundbench.experiments.tables import Tables
from boundbench.jobs.task import Task
from boundbench.study.learning import GeneralizationSpec


def _specs(task: Task) -> tuple[GeneralizationSpec, DatasetSpec]:
    source = DatasetSpec(**task.job.spec["dataset"]).relative_to(task.plan.source)
    return GeneralizationSpec(**task.job.spec["generalization"]), source


def check(task: Task) -> None:
    spec, source = _specs(task)
    with located(f"generalization.{task.job.name}"):
        generalization.check(spec, task.dataset(), source)


def run(task: Task, _folder: Path) -> Tables:
    return generalization.measure(task.job.name, *_specs(task), task.seed, task.job.spec["delta"])
