"""The verdict table for a paper."""

import math
import re
from typing import Any

from boundbench.report.document import Table
from boundbench.report.words import printable

_COMMANDS = {"\\": "backslash", "^": "asciicircum", "~": "asciitilde", "<": "less", ">": "greater"}
_GREEK = r"\alpha \beta \gamma \delta \varepsilon \eta \theta \lambda \mu \rho \sigma \Sigma"
_MATHS = {
    **dict(zip("αβγδεηθλμρσΣ", _GREEK.split(), strict=True)),
    "ℓ": r"\ell",
    "√": r"\surd",
    "≤": r"\le",
    "≥": r"\ge",
    "×": r"\times",
    "−": "-",
    "|": "|",
    **{letter: f"_{digit}" for digit, letter in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}
_ESCAPES = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    **{letter: rf"\text{name}{{}}" for letter, name in _COMMANDS.items()},
    **{letter: f"${command}$" for letter, command in _MATHS.items()},
    **{letter: f"{{{letter}}}" for letter in "[*-"},  # no option of \\, and no ligature
    "\n": " ",
}


def latex(table: Table) -> str:
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in (table.columns, *table.rows))
    subject, claim, verdict = (
        rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}" for share in (0.19, 0.14, 0.1)
    )
    return "\n".join(
        [
            r"% Needs \usepackage{array, booktabs, longtable}.",
            r"{\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{@{{}}{subject}{claim}rrrr{verdict}@{{}}}}",
            rf"\caption{{{_cell(table.caption)}}} \\",
            *(r"\toprule", header, r"\midrule", r"\endhead"),
            *rows,
            *(r"\bottomrule", r"\end{longtable}}", ""),
        ]
    )


def _cell(value: Any) -> str:
    if isinstance(value, str):
        # A Greek letter alone is a symbol; several are a word, which stays as it is.
        pieces = re.findall("[\u0370-\u03ff]+|.", printable(value), re.DOTALL)
        return "".join(_ESCAPES.get(piece, piece) for piece in pieces)
    if value is None or not math.isfinite(value):
        return "--"
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", f"{value:.3g}") + "$"
