"""Bad input and the checks that refuse it; and failures that are the machine's, not the code's."""

import errno
import math
import re
import reprlib
import sys
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Real
from typing import Any

_SHORTAGES = "ENOMEM ENOSPC EDQUOT EFBIG EMFILE ENFILE EAGAIN ENOBUFS"
_OUTAGES = "EIO ESTALE EROFS ENOLCK ENETDOWN ENETUNREACH EHOSTUNREACH"
_MACHINE_ERRNOS = {getattr(errno, name) for name in f"{_SHORTAGES} {_OUTAGES}".split()}
# Libraries written in C, C++ and Rust say these things in words, and give no number.
MACHINE_WORDS = re.compile(
    r"out of memory|bad_alloc|(cannot|can't|unable to|failed to) allocate|not enough memory"
    r"|memory allocation .*fail|failed to map segment|can't start new thread|pthread_create failed"
    r"|no space left|disk is full|quota exceeded|too many open files|requested and \d+ written"
    r"|terminated abruptly|unexpectedly terminated|died with <Signals.SIG(KILL|TERM)"
    r"|failure in name resolution",
    re.IGNORECASE,
)


class InputError(ValueError):
    """Bad input. The message names the place and the cure, and is shown without a traceback."""


def machine_failure(error: BaseException) -> BaseException | None:
    """The lack of memory, disk, files or network that is behind an error, if there is one."""
    waiting, seen = [error], set()
    found = None
    while waiting:
        if id(error := waiting.pop()) in seen:
            continue
        seen.add(id(error))
        if (
            isinstance(error, MemoryError | ConnectionError | TimeoutError)
            or (isinstance(error, OSError) and error.errno in _MACHINE_ERRNOS)
            or (not isinstance(error, InputError) and MACHINE_WORDS.search(str(error)))
        ):
            found = error
        waiting += filter(None, (error.__cause__, error.__context__))
        waiting += error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    return found


def raise_if_machine_failed(error: BaseException) -> None:
    """Call this before an error becomes a result: on another day the same code would work."""
    if failure := machine_failure(error):
        raise failure


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefix any InputError with where it arose, such as `problems.svm`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def choose[Entry](key: str, name: str, options: Mapping[str, Entry]) -> Entry:
    if not (isinstance(name, Hashable) and name in options):
        close = "".join(
            f"did you mean {near}? " for near in get_close_matches(str(name), options, 1)
        )
        raise InputError(f"unknown {key} {name!r}; {close}choose from {', '.join(options)}")
    return options[name]


def positive(key: str, value: Any) -> float:
    if not (_is_finite_number(value) and value > 0):
        raise InputError(f"{key} must be a positive number, not {reprlib.repr(value)}")
    return float(value)


def count(key: str, value: Any) -> int:
    """A whole number from 1, which may be spelled as a float such as 1e6."""
    if not (_is_finite_number(value) and value >= 1 and float(value).is_integer()):
        raise InputError(f"{key} must be a whole number from 1, not {reprlib.repr(value)}")
    return int(float(value))


def _is_finite_number(value: Any) -> bool:
    if isinstance(value, int):  # which may be too large for a float
        return not isinstance(value, bool) and abs(value) <= sys.float_info.max
    return isinstance(value, Real) and math.isfinite(value)
