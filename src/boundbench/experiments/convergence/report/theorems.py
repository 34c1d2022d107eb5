"""Each solver's guarantee, and the constants that it has on this study's problems."""

import math
import re
from collections.abc import Iterator

from boundbench.claims.guarantee import AVERAGE, Statement
from boundbench.claims.measures import MEASURES
from boundbench.experiments.convergence.records import SweepRow
from boundbench.experiments.convergence.report.curves import solver_name
from boundbench.experiments.convergence.report.evidence import Evidence
from boundbench.problems.constants import Constants
from boundbench.report import document as doc
from boundbench.report.charts import CLASSICS
from boundbench.report.document import Block, Code, Text, prose
from boundbench.report.words import counted, joined
from boundbench.results.records import grouped, where
from boundbench.results.verdicts import VerdictRow
from boundbench.solvers.catalogue import BUILT_IN
from boundbench.solvers.oracles import ORACLES
from boundbench.solvers.solver import Solver

_HOLDS: dict[str | None, str] = {
    "always": "on every run",
    "expectation": "in expectation",
    "probability": "with high probability",
}
_ONLINE = prose(
    "Rows are played in order, cycling; $f_t$ is the loss of round $t$. The best fixed point on "
    "the same rounds is certified at each horizon. Regret can be negative."
)
_OFFLINE = prose(
    "The size $eta$ of a projected step may depend on the horizon $T$, the number of steps, so "
    "each horizon is a run of its own. A subgradient stands in for the gradient at a kink."
)
_SYMBOLS = {
    "D": prose("$D$ is the diameter of the feasible set"),
    "G": prose("$G$ bounds the gradients"),
    "R": prose("$R$ bounds the distance from the start to an optimum"),
    "L": prose("$L$ bounds how fast the gradient changes"),
    "mu": prose("$mu$ is the least curvature"),
    "N": prose("$N$ counts the rows"),
    "d": prose("$d$ is the dimension"),
    "rho": prose("$rho$ is the sum of the weights"),
    "kappa": prose('$kappa < 1$ depends on $d$ alone, $r_"in"$ is the radius of a ball in the set'),
    "Delta": prose("$Delta$ bounds the gap at the start"),
    "start_gap": [Code("start_gap"), " bounds the gap at the start"],
    "sigma": prose("$sigma$ bounds the noise of a sampled gradient"),
    "B": prose("$B(T)$ is a bound that the user's code computes"),
}


def claims(evidence: Evidence) -> Iterator[doc.Claim]:
    """A solver that claims no bound gets no row of its own, unless it is faulty."""
    for sweep in _solvers(evidence.sweeps):
        verdicts = evidence.of_solver(sweep.solver)
        name: Text = [sweep.title, " (", Code(sweep.solver), ")"]
        title = Code(sweep.solver) if sweep.title == sweep.solver else name
        if not sweep.claim:
            yield doc.Claim(
                ["The solver ", title, " runs without fault"],
                where(verdicts, alarming=True),
                key=sweep.solver,
            )
            continue
        bounded = "regret" if sweep.online else MEASURES[sweep.measure].words
        if (said := _statement(sweep)) and said.point == AVERAGE:
            bounded += " of the averaged point"
        mean = "mean " if sweep.claim == "expectation" else ""
        formula = _inequality(f'"{mean}{bounded}"', said, sweep.formula)
        if sweep.claim == "probability":
            formula = [formula, ", with probability ", Code("1 - delta")]
        yield doc.Claim(title, verdicts, formula, _tested(verdicts), key=sweep.solver)


def _inequality(left: str, said: Statement | None, formula: str) -> Text:
    """A plugin's formula comes from a table, so it is shown as text."""
    if formula and not said:
        return [doc.Math(f"{left} <="), " ", Code(formula)]
    return doc.Math(f"{left} <= {said.bound if said else 'B(T)'}")


def _tested(verdicts: list[VerdictRow]) -> str:
    if not (ran := [row for row in verdicts if row.steps and not row.control]):
        return "no run finished" if where(verdicts, alarming=True) else "no problem of the study"
    hard = len(grouped(where(ran, tight=True), "problem"))
    problems = counted(len(grouped(ran, "problem")), "problem" if hard else "ordinary problem")
    problems += f" ({hard} built to be hard)" if hard else ""
    return f"{problems}, T\u00a0≤\u00a0{max(row.steps or 0 for row in ran):,}"


def terms(evidence: Evidence) -> Text:
    if not (claiming := [row for row in _solvers(evidence.sweeps) if row.claim]):
        return None
    used = set[str]().union(*map(_symbols, claiming))
    if where(evidence.tables[VerdictRow], standing="refuted", experiment="challenge"):
        used |= {"D", "G", "R", "L", "mu"}  # a counterexample gives its constants
    symbols = [text for key, text in _SYMBOLS.items() if key in used]
    regret = "; regret is the mean loss paid along the way, less that of the best fixed point"
    return [
        prose("The gap is how far a solver's value lies above the optimum after $T$ steps"),
        regret if any(row.online for row in claiming) else "",
        [". ", joined(symbols, len(symbols)), "."] if symbols else ".",
    ]


def _symbols(sweep: SweepRow) -> set[str]:
    if said := _statement(sweep):
        return set(re.findall(r"\w+", said.bound))
    return set(re.findall(r"\w+", sweep.formula)) & {*Constants._fields} if sweep.formula else {"B"}


def _solvers(sweeps: list[SweepRow]) -> list[SweepRow]:
    firsts = [max(own, key=lambda row: row.formula) for own in grouped(sweeps, "solver").values()]
    return sorted(firsts, key=lambda row: (not row.plugin, row.solver not in CLASSICS))


def guarantees(sweeps: list[SweepRow], online: bool) -> list[Block]:
    theorems = [_theorem(row) for row in _solvers(sweeps) if row.claim]
    text: list[Text] = [_ONLINE if online else _OFFLINE]
    if unclaimed := [Code(row.solver) for row in _solvers(sweeps) if not row.claim]:
        text += [" No bound is claimed for ", joined(unclaimed, 12), "."]
    return [doc.Paragraph(text), *doc.fold_rest("More guarantees", theorems, 2)]


def _theorem(sweep: SweepRow) -> Block:
    name, sees = sweep.solver, ORACLES[sweep.oracle].words
    if not _statement(sweep):
        bound = ["the bound ", Code(sweep.formula)] if sweep.formula else "a bound of its own"
        claim = [f"{sees}. It claims ", bound, f" {_HOLDS[sweep.claim]}."]
        return doc.Theorem(
            f"Plugin {name}", claim, source=sweep.title if sweep.title != name else ""
        )
    return theorem(BUILT_IN[name])


def theorem(solver: Solver) -> doc.Theorem:
    """Of a solver that makes a claim. A notebook also has plugins at hand."""
    name, guarantee, sees = solver.name, solver.guarantee, solver.oracle.words
    title = solver.title if name == solver.title.lower() else f"{solver.title}, {name}"
    needs = "".join(f"Assume {premise}. " for premise in guarantee.premises)
    if not (said := guarantee.statement):
        claim = f"{needs}{sees}. With its own bound B, it claims {_HOLDS[guarantee.claim]} that"
        formula = guarantee.as_text(solver.function)
        bound = prose("Here $B(T)$ = {}.", Code(formula)) if formula else None
        return doc.Theorem(title, claim, doc.Math(f"{_covered(solver)} <= B(T) ."), bound)
    output: Text = [" and ", doc.Math("hat(w)"), " ", prose(said.point)]
    return doc.Theorem(
        title,
        [
            needs,
            sees,
            ". With ",
            doc.Math(said.step),
            None if solver.oracle.online else output,
            ",",
        ],
        doc.Math(f"{_covered(solver)} <= {said.bound} ."),
        prose(said.remark) if said.remark else None,
        source=said.source,
    )


def _statement(sweep: SweepRow) -> Statement | None:
    return None if sweep.plugin else BUILT_IN[sweep.solver].guarantee.statement


def _covered(solver: Solver) -> str:
    if solver.oracle.online:
        return "1/T sum_(t=1)^T f_t (w_t) - min_w 1/T sum_(t=1)^T f_t (w)"
    formula = solver.guarantee.measure.formula
    return f"EE {formula}" if solver.guarantee.claim == "expectation" else formula


def constants(sweeps: list[SweepRow]) -> doc.Table:
    ran = [row for row in sweeps if row.status == "ran" and row.claim]
    others = ("R", "L", "mu")
    used = {key for said in map(_statement, ran) for key in (said.constants if said else others)}
    keys = ["D", "G", *(key for key in others if key in used)]
    rows: list[list[Text]] = [
        [row.problem, solver_name(row), *(_proved(row, key) for key in keys), row.informative_from]
        for row in ran
    ]
    caption = prose(
        "Proved constants. From the horizon $T^*$ on, the bound is below the gap at the start. The "
        "test of a random solver allows for chance as well, so it stays vacuous for longer."
    )
    return doc.Table(caption, ["Problem", "Solver", *map(doc.Math, [*keys, "T^*"])], rows)


def _proved(sweep: SweepRow, key: str) -> float | None:
    """No smoothness and no strong convexity are stored as ∞ and 0."""
    value = getattr(sweep, key)
    return None if (key, value) in (("L", math.inf), ("mu", 0)) else value
