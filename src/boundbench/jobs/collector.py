"""Spare a short process the garbage collector, which otherwise takes a third of its time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def short_lived() -> Iterator[None]:
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    try:
        yield
    finally:
        gc.freeze()  # nothing needs collecting on the way out
