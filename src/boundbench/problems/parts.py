"""The base of losses, penalties and domains, whose methods also run inside compiled loops."""

from collections import namedtuple
from typing import Any, ClassVar

import numpy as np

MOST_EXPONENT = 700.0


def exp(x: Any) -> Any:
    """eˣ, held short of overflow. In compiled loops it is inlined, so that they can vectorise."""
    return np.exp(np.clip(x, -MOST_EXPONENT, MOST_EXPONENT))


def log1p(share: Any) -> Any:
    """ln(1 + share) for a share from 0 to 1. It is inlined likewise."""
    return np.log1p(share)


class Part:
    """Numba dispatches on named tuples, which cannot inherit; so each part has a tuple twin."""

    fields: ClassVar[tuple[str, ...]] = ()
    Twin: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith("boundbench."):  # an edit elsewhere would not recompile
            raise TypeError(f"define {cls.__name__} in boundbench.problems, or use bb.Function")
        # Numba's dispatcher tells tuples apart by name, and its cache finds them by qualified name.
        # It cannot call a method of an empty tuple.
        fields = cls.fields or ("unused",)
        cls.Twin = namedtuple(cls.__name__, fields, defaults=[0.0], module=cls.__module__)  # type: ignore[misc]
        cls.Twin.__qualname__ = f"{cls.__qualname__}.Twin"
        cls.Twin.methods = cls

    @property
    def twin(self) -> Any:
        """What a kernel takes in place of this part."""
        return self.Twin(*(float(getattr(self, field)) for field in self.fields))

    def __repr__(self) -> str:
        return repr(self.twin) if self.fields else f"{type(self).__name__}()"
