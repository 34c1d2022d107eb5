"""The keys of a study that belong to no one kind."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from boundbench.data.spec import DatasetSpec
from boundbench.schema import Name, Probability, Section, number_from_text


def _files(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Settings(Section):
    """Each kind's `Keys` add to these, and a study has them all."""

    name: Name = Field(description="Outputs go to results/NAME and reports/NAME.")
    title: str = Field("", max_length=500)
    seed: Annotated[int, Field(ge=0), BeforeValidator(number_from_text)] = 0
    false_alarm: Probability = Field(1e-9, description="Of each verdict on a random solver.")
    delta: Probability = Field(0.05, description="Of the generalisation bounds.")
    plugins: Annotated[
        list[str], BeforeValidator(_files, json_schema_input_type=str | list[str])
    ] = Field(default=[])
    reuse_untracked: bool = Field(
        False, description="Keep the jobs of plugins whose reads cannot be compared."
    )
    datasets: dict[Name, DatasetSpec] = Field(default={})


def _parameter(value: object) -> object:
    if isinstance(value, list):
        return [_parameter(item) for item in value]
    if value in ("true", "false"):
        return value == "true"
    number = number_from_text(value)
    endless = isinstance(number, float) and not math.isfinite(number)
    return str(number) if endless else number  # JSON has no infinity


class Named(Section):
    """A name alone, or a mapping of `name` and the named function's own parameters."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[Any, BeforeValidator(_parameter)]]
    name: Name

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        return {"name": value} if isinstance(value, str) else value

    @property
    def params(self) -> dict[str, Any]:
        return dict(sorted(self.__pydantic_extra__.items()))
