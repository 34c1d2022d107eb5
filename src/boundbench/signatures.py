"""Read a function's parameters, whatever its annotations name."""

import inspect
from annotationlib import Format
from collections.abc import Callable


def signature(function: Callable[..., object]) -> inspect.Signature:
    """A name that is imported only under TYPE_CHECKING would make `inspect.signature` raise."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)
