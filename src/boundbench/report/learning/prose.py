"""Fixed sentences with formulas in them."""

from typing import LiteralString

from boundbench.report.document import Math, Text


def prose(text: LiteralString) -> Text:
    """What stands between two $ signs is typeset, so the text must never come from a table."""
    return [Math(part) if at % 2 else part for at, part in enumerate(text.split("$"))]
