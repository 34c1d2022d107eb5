"""What page one must say beside the verdicts: useless optima, vacuous bounds and easy passes."""

from collections.abc import Iterator

from boundbench.experiments.convergence.records import SweepRow
from boundbench.experiments.convergence.report.evidence import Evidence
from boundbench.report.document import Code, Math, Text
from boundbench.report.words import joined, number
from boundbench.results.records import grouped, where
from boundbench.results.verdicts import VerdictRow

_LONG_ROWS = 3.0  # G over the rows' root mean square gradient, from which a few rows are to blame
_CURES = {
    "the majority class": ["a smaller ", Code("lam"), ", or ", Code("class_weight: balanced")],
    "the mean": ["a smaller ", Code("lam"), ", or ", Code("intercept: true")],
}


def remarks(evidence: Evidence) -> Iterator[Text]:
    useless = where(evidence.problems.values(), beats_constant=False)
    for constant, rows in grouped(useless, "constant").items():
        yield [
            ["The optimum of ", joined(Code(row.problem) for row in rows)],
            f" predicts no better than {constant}. The verdicts still test the solvers, but the ",
            ["model is of no use; try ", _CURES[constant], "."],
        ]
    yield from _vacuous(evidence)
    easy = [
        Code(solver)
        for solver, own in grouped(evidence.tables[VerdictRow], "solver").items()
        if solver and where(own, standing="holds") and not any(r.tight or r.alarming for r in own)
    ]
    if easy:
        yield [
            ["No hard problem was tried for ", joined(easy, most=4), ", and a false claim often "],
            ["passes ordinary ones; ", Code("challenge: true"), " searches for some."],
        ]


def _vacuous(evidence: Evidence) -> Iterator[Text]:
    """The sweeps whose bound said nothing at any horizon, with the reason for the first."""
    judged = grouped((row for row in evidence.tables[VerdictRow] if row.steps), "problem", "solver")
    silent = [
        (sweep, max(row.steps or 0 for row in rows))
        for sweep in evidence.sweeps
        if (rows := judged.get((sweep.problem, sweep.solver))) and all(row.vacuous for row in rows)
    ]
    if silent:
        names = dict.fromkeys(f"{sweep.solver} on {sweep.problem}" for sweep, _ in silent)
        sweep, longest = silent[0]
        yield [
            ["The bound is vacuous at every horizon for ", joined(map(Code, names), most=3), ". "],
            "For the first, " if len(names) > 1 else "There, ",
            _reason(evidence, sweep, longest),
        ]


def _reason(evidence: Evidence, sweep: SweepRow, longest: int) -> Text:
    if evidence.problems[sweep.problem].start_is_optimal:
        return "the start is already optimal."
    if sweep.informative_from is None:
        return "it never falls below its value for a solver that stays at the start."
    if sweep.informative_from <= longest:
        return ["the runs are too few to tell it from chance; raise ", Code("repeats"), "."]
    cure = "max_work" if sweep.capped else "passes" if sweep.passes else "steps"
    text: list[Text] = [
        ["its constants keep it above "],
        [f"the gap at the start until {number(sweep.informative_from)} steps, and the longest "],
        [f"run took {number(longest)}. Raise ", Code(cure)],
    ]
    if sweep.sigma and _LONG_ROWS * sweep.sigma < sweep.G:
        text += ["; or, as a few long or heavy rows set ", Math("G"), ", scale the rows with "]
        text += [Code("unit_rows"), ", at some cost in fit"]
    return [text, "."]
