"""A whole study: what one YAML file says."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from boundbench.data.spec import DatasetSpec
from boundbench.errors import InputError, choose, located
from boundbench.schema import Name, Probability, Section, number_from_text
from boundbench.study.convergence import ConvergenceSpec, ProblemSpec, Sweep, expand
from boundbench.study.demonstrations import DemonstrationsSpec
from boundbench.study.learning import BoostingSpec, CapacitySpec, GeneralizationSpec


def _files(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class Study(Section):
    """A section that is left out is skipped. Paths are relative to the study's file."""

    name: Name = Field(description="Outputs go to results/NAME and reports/NAME.")
    title: str = Field("", max_length=500)
    seed: Annotated[int, Field(ge=0), BeforeValidator(number_from_text)] = 0
    false_alarm: Probability = Field(1e-9, description="Of each verdict on a random solver.")
    delta: Probability = Field(0.05, description="Of the generalisation bounds.")
    plugins: Annotated[
        list[str], BeforeValidator(_files, json_schema_input_type=str | list[str])
    ] = Field(default=[])
    datasets: dict[Name, DatasetSpec] = Field(default={})
    problems: dict[Name, ProblemSpec] = Field(default={})
    convergence: ConvergenceSpec | None = None
    boosting: dict[Name, BoostingSpec] = Field(default={})
    generalization: dict[Name, GeneralizationSpec] = Field(default={})
    capacity: dict[Name, CapacitySpec] = Field(default={})
    demonstrations: DemonstrationsSpec | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_keys(cls, value: Any) -> Any:
        """A key with no value takes its defaults."""
        if not isinstance(value, dict):
            return value
        given = {key: entry for key, entry in value.items() if entry is not None}
        bare = [key for key in ("convergence", "demonstrations") if key in value]
        return {key: {} for key in bare} | given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sections = (self.problems, self.boosting, self.generalization, self.capacity)
        if not (any(sections) or self.convergence or self.demonstrations):
            raise InputError(
                "there is nothing to do; add problems, boosting, generalization, capacity "
                "or demonstrations"
            )
        for place, name in self._uses():
            with located(place):
                if not self.datasets:
                    raise InputError(f"{name!r} is not defined; add it under `datasets:`")
                choose("dataset", name, self.datasets)
        _ = self.expanded
        return self

    def _uses(self) -> Iterator[tuple[str, str]]:
        """Each mention of a dataset, with its place."""
        for name, problem in self.problems.items():
            yield from ((f"problems.{name}.data", data) for data in problem.data or ())
        for section in ("boosting", "generalization"):
            for name, entry in getattr(self, section).items():
                if entry.data:
                    yield f"{section}.{name}.data", entry.data
        if self.demonstrations:
            yield from (("demonstrations", data) for data in self.demonstrations.datasets)

    @cached_property
    def expanded(self) -> tuple[dict[str, ProblemSpec], list[Sweep]]:
        """Every cell of every problem, and every sweep."""
        return expand(self.problems, self.convergence)


def schema_text() -> str:
    schema = Study.model_json_schema()
    del schema["required"]  # the name defaults to that of the file
    return json.dumps(schema, indent=1)
