"""Each inequality of the proof of D·G/√T, evaluated on the run itself."""

from collections import Counter
from collections.abc import Iterator

from boundbench.experiments.tables import Row
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.convergence.evidence import Evidence, each, fold_long, fold_rest
from boundbench.report.document import Block, Figure, Math, Paragraph, Section, Table, Text, Theorem
from boundbench.report.rows import column, grouped
from boundbench.report.words import counted, listed, number, span

PROOF = Theorem(
    "The proof, link by link",
    [
        ["For iterates ", Math("w_t"), " with mean ", Math("hat(w)"), ", gradients ", Math("g_t")],
        [" and an optimum ", Math("w^*"), " at distance ", Math("R"), " from the start,"],
    ],
    Math(
        'f(hat(w)) - f^* &<= 1/T sum_t (f(w_t) - f^*) && quad "averaging" \\ '
        '&<= 1/T sum_t g_t dot (w_t - w^*) && quad "linearisation" \\ '
        '&<= R^2 / (2 eta T) + eta / (2 T) sum_t norm(g_t)^2 && quad "telescoping" \\ '
        '&<= R^2 / (2 eta T) + (eta G^2) / 2 && quad "gradient norms" \\ '
        '&<= D^2 / (2 eta T) + (eta G^2) / 2 = (D G) / sqrt(T) && quad "distance"'
    ),
    "With sampled gradients the first two links hold only in expectation. An online solver has no "
    "average to take, and its comparator is the best fixed point.",
)


def section(evidence: Evidence) -> Section:
    title = "Where the slack goes"
    chains = grouped(evidence.tables.get("slack", []), "problem", "solver")
    chains = {key: rows for key, rows in chains.items() if rows[-1]["value"] > 0}
    if not chains:
        return Section(title, [])
    figures = each(evidence.examined, lambda problem: _figure(problem, chains))
    ordinary = [rows for (problem, _), rows in chains.items() if problem in evidence.ordinary]
    blocks = [PROOF, *_finding(ordinary), fold_long("The slack of each run", _table(chains))]
    return Section(title, [*blocks, *fold_rest("More figures of slack", figures, 2)])


def _shares(chain: list[Row]) -> list[float]:
    return [row["value"] / chain[-1]["value"] for row in chain]


def _largest(chain: list[Row]) -> tuple[float, str]:
    """The link that adds the greatest share of the bound."""
    shares = _shares(chain)
    return max((shares[at] - shares[at - 1], chain[at]["name"]) for at in range(1, len(chain)))


def _finding(chains: list[list[Row]]) -> Iterator[Block]:
    if chains:
        links = Counter(_largest(chain)[1] for chain in chains).most_common()
        told = listed(f"“{name}” in {count:,}" for name, count in links)
        yield Paragraph(
            f"Over {counted(len(chains), 'pair')} of solver and ordinary problem, the measured gap "
            f"is {span((_shares(chain)[0] for chain in chains), 2)} of the bound. The link that "
            f"gives away the largest part of the bound is {told}."
        )


def _table(chains: dict[tuple[str, str], list[Row]]) -> Table:
    names = column(next(iter(chains.values())), "name")
    columns: list[Text] = ["Problem", "Solver", Math("T"), *map(str.capitalize, names[:-1])]
    rows = [
        [*key, chain[0]["steps"], *_shares(chain)[:-1], chain[-1]["value"]]
        for key, chain in chains.items()
    ]
    caption = "The value after each link, as a share of the bound, which the last link reaches."
    return Table(caption, [*columns, "Bound"], rows)


def _figure(problem: str, chains: dict[tuple[str, str], list[Row]]) -> Iterator[Block]:
    own = {solver: chain for (name, solver), chain in chains.items() if name == problem}
    if not own:
        return
    names = column(next(iter(own.values())), "name")
    series = [Series(s, _shares(chain), range(len(names)), look=s) for s, chain in own.items()]
    positive = all(share > 0 for one in series for share in one.x)
    series.append(Series("bound", [1, 1], [-0.4, len(names) - 0.6], "bound", None))
    largest = (
        f"{_largest(chain)[1]} for {solver} ({number(_largest(chain)[0], 2)})"
        for solver, chain in own.items()
    )
    yield Figure(
        f"slack-{problem}",
        Chart(Axis("share of D·G/√T", log=positive), Axis("", names=names), series),
        f"From the measured gap to the bound on {problem}. The largest part of the bound is added "
        f"by {listed(largest)}.",
    )
