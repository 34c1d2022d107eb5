"""Pick rows by a word of bits. The tests vectorise, where a branch a row could not be guessed."""

from typing import Any

import numpy as np
from numpy import uint64

from boundbench.compiled.jit import inline

WORD, _ONE = uint64(64), uint64(1)


@inline
def list_bits(bits: Any, first: Any, listed: Any, count: Any) -> Any:
    """Append `first` + k to the `count` listed for each set bit k, and return the new count."""
    while bits:
        rest = bits & (bits - _ONE)
        exponent = np.float64(bits ^ rest).view(uint64) >> uint64(52)
        listed[count] = uint64(first) + exponent - uint64(1023)
        count, bits = count + _ONE, rest
    return count
