"""The one error that users are meant to see, and the checks that raise it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Real
from typing import Any, TypeVar

Entry = TypeVar("Entry")


class InputError(ValueError):
    """Bad input. The message names the place and the cure, and is shown without a traceback."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefix any InputError with where it arose, such as `problems.svm`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def choose(key: str, name: str, options: Mapping[str, Entry]) -> Entry:
    if name not in options:
        close = "".join(
            f"did you mean {near}? " for near in get_close_matches(str(name), options, 1)
        )
        raise InputError(f"unknown {key} {name!r}; {close}choose from {', '.join(options)}")
    return options[name]


def positive(key: str, value: Any) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{key} must be a positive number, not {value!r}")
    return float(value)


def count(key: str, value: Any) -> int:
    """A whole number from 1, which may be spelled as a float such as 1e6."""
    if not (isinstance(value, Real) and float(value) >= 1 and float(value).is_integer()):
        raise InputError(f"{key} must be a whole number from 1, not {value!r}")
    return int(float(value))
