"""Find a stage's module. No measuring stage may import this, or it would depend on them all."""

from importlib import import_module
from typing import Any


def stage(kind: str) -> Any:
    return import_module(f"boundbench.jobs.stages.{kind}")
