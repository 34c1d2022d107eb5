"""Numbers and lists as a reader wants them."""

import math
import re
from collections.abc import Callable, Iterable
from numbers import Integral

LEVEL, RAISED = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"


class Numeral(str):
    """Numbers that are already spelled. A column of them still aligns right."""


def power(exponent: int) -> str:
    return "10" + str(exponent).translate(str.maketrans(LEVEL, RAISED))


def number(value: str | float | None, digits: int = 3) -> str:
    """Whole numbers in full, others to a few digits; text as it is; a dash for nothing."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or math.isnan(value):
        return "–"
    return Numeral("−" + _size(-value, digits) if value < 0 else _size(value, digits))


def _size(value: float, digits: int) -> str:
    if math.isinf(value):
        return "∞"
    if 10**digits <= value < 1e7 or (isinstance(value, Integral) and value < 1e10):
        return f"{value:,.0f}"
    if value == 0 or 1e-3 <= value < 1e7:
        return f"{float(f'{value:.{digits}g}') + 0:,.15g}"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.15g}×{power(int(exponent))}".removeprefix("1×")


def percent(share: float | None, digits: int = 3) -> str:
    """A share too small for a percentage is given as it is."""
    if share is None or 0 < abs(share) < 1e-5:
        return number(share, digits)
    return Numeral(number(100 * share, digits) + "%")


def span(values: Iterable[float], digits: int = 3) -> str:
    """Such as "0.1 to 0.3", or one number if the ends read the same."""
    ordered = sorted(values)
    return Numeral(" to ".join(dict.fromkeys(number(ordered[end], digits) for end in (0, -1))))


def slashed(spell: Callable[[float], str], train: float | None, test: float | None) -> str:
    known = (spell(value) for value in (train, test) if value is not None)
    return Numeral("\u00a0/\u00a0".join(known))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined[Item](items: Iterable[Item], most: int = 6) -> list[Item | str]:
    """The parts of "a, b and c", or of "a, b and 198 more"."""
    shown: list[Item | str] = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    parts = [part for item in shown for part in (", ", item)][1:]
    return [*parts[:-2], " and ", parts[-1]] if len(shown) > 1 else parts


def listed(names: Iterable[str], most: int = 6) -> str:
    return "".join(joined(dict.fromkeys(names), most))


def shortened(text: str, most: int) -> str:
    """Cut from the middle, since names in a grid differ at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def printable(text: str) -> str:
    """Without the control characters that XML and LaTeX cannot hold."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
