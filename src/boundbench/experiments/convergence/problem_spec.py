"""One entry of the `problems:` section."""

import itertools
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, TypeAdapter, ValidationError, model_validator

from boundbench.errors import InputError, choose, positive
from boundbench.experiments.settings import Named
from boundbench.problems.domains import DOMAINS
from boundbench.problems.inputs import Order
from boundbench.problems.losses import LOSSES
from boundbench.problems.penalties import make_penalty
from boundbench.schema import Name, OneOrMore, Section, number_from_text

GRID_KEYS = ("data", "loss", "lam", "order")


def _radius(value: Any) -> Any:
    return value if value == "auto" else positive("radius", number_from_text(value))


def _intercept(value: Any) -> Any:
    try:
        return value if value == "penalised" else TypeAdapter(bool).validate_python(value)
    except ValidationError:
        raise InputError(f"intercept must be false, true or penalised, not {value!r}") from None


def _class_weight(value: Any) -> Any:
    if value is None or value == "balanced":
        return value
    if not isinstance(value, Mapping):
        raise InputError(f"class_weight is `balanced` or a weight for each label, not {value!r}")
    return {
        str(label): positive(f"class_weight of {label}", number_from_text(weight))
        for label, weight in value.items()
    }


Intercept = Annotated[
    Any, PlainValidator(_intercept, json_schema_input_type=bool | Literal["penalised"])
]
ClassWeight = Annotated[
    Any,
    PlainValidator(
        _class_weight, json_schema_input_type=Literal["balanced"] | dict[str, float] | None
    ),
]
Radius = Annotated[Any, PlainValidator(_radius, json_schema_input_type=float | Literal["auto"])]


class ProblemSpec(Section):
    """Lists make a grid; `grid` gives its cells, in which each list has one entry."""

    data: OneOrMore[Name] | None = None
    objective: Named | None = None
    instance: Literal["tight"] | None = None
    loss: OneOrMore[str] | None = None
    penalty: str = "none"
    lam: OneOrMore[Annotated[float, Field(ge=0)]] | None = None
    l1_ratio: Annotated[float, Field(ge=0, le=1)] | None = None
    domain: str = "ball"
    radius: Radius = "auto"
    intercept: Intercept = False
    class_weight: ClassWeight = None
    order: OneOrMore[Order] = Field(default=["given"])

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if [self.data, self.objective, self.instance].count(None) != 2:
            raise InputError("give exactly one of data, objective and instance")
        given = set(self.model_dump(exclude_defaults=True))
        if self.instance and given != {"instance"}:
            raise InputError(f"a tight instance is fixed; remove {min(given - {'instance'})}")
        if self.objective and (unused := given & {"loss", "intercept", "class_weight", "order"}):
            raise InputError(f"{min(unused)} applies only to a problem with data; remove it")
        if self.data and not self.loss:
            raise InputError(f"loss is missing; choose from {', '.join(LOSSES)}")
        for loss in self.loss or ():
            if not choose("loss", loss, LOSSES).classifies and self.class_weight:
                raise InputError(f"class_weight needs classes, and {loss} loss has none")
        make_penalty(self.penalty, max(self.lam) if self.lam else None, self.l1_ratio)
        if not choose("domain", self.domain, DOMAINS).bounded and self.radius != "auto":
            raise InputError("radius has no effect with `domain: none`; remove it")
        return self

    @classmethod
    def stored(cls, keys: Mapping[str, Any]) -> Self:
        """From a job's record. One from before `class_weight` meant a penalised intercept."""
        if keys.get("intercept") is True and "class_weight" not in keys:
            keys = {**keys, "intercept": "penalised"}
        return cls(**keys)

    @property
    def dataset(self) -> str | None:
        return self.data[0] if self.data else None

    def grid(self, name: str) -> dict[str, ProblemSpec]:
        """Cells are named like `spam.hinge.lam0.01`; the dots keep them apart from users' names."""
        axes = {key: values for key in GRID_KEYS if len(values := getattr(self, key) or []) > 1}
        cells = {}
        for values in itertools.product(*axes.values()):
            cell = dict(zip(axes, values, strict=True))
            words = [f"lam{value!r}" if key == "lam" else value for key, value in cell.items()]
            cells[".".join([name, *words])] = self.model_copy(
                update={key: [value] for key, value in cell.items()}
            )
        return cells
