"""Boosting: each run's error beside its bound, round by round."""

import math
from collections.abc import Iterator, Sequence

from boundbench.claims.verdict import Verdict
from boundbench.experiments.boosting.records import BoostingRun, EdgeBracket, Margin, Round
from boundbench.learning import boosting_bounds as bounds
from boundbench.report import document as doc
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.words import counted, listed, number, percent
from boundbench.results.records import Tables, grouped, where
from boundbench.results.verdicts import VerdictRow

NAMES = {"majority": "Majority vote", "adaboost": "AdaBoost"}
LEARNERS = {"stump": "stumps", "adversary": "an adversary", "linear": "linear rules"}
MULTIPLIERS = {1.0: "α", 0.0: "1", 0.5: "√α", 2.0: "α²", -1.0: "1/α"}
ERRORS = {"majority": "(1 - 4 gamma^2)^(T \\/ 2)", "adaboost": "product_t sqrt(1 - 4 gamma_t^2)"}
MARGINS, EDGES = "margin bound", "certified edge of stumps"
CLAIMS = {bounds.PREMISE, bounds.IDENTITY, bounds.GROWTH, bounds.MISTAKES, MARGINS, EDGES}

TERMS = doc.prose(
    "Boosting takes a vote of $T$ weak rules, each with an edge $gamma$ over guessing; a row's "
    "margin is the share of votes for its label less the share against."
)
INTRODUCTION = doc.prose(
    "In each round a learner picks a weak rule for the weighted rows, such as a stump, which "
    "compares one feature with a threshold. A rule's edge $gamma$ is ½ less its weighted error. An "
    "adversary is a learner that concedes the least edge it may. Once the bound is under half a "
    "row, the grey strip in the figures, no row can be wrong."
)
THEOREMS = {
    "majority": doc.Theorem(
        "Boosting by majority vote",
        doc.prose(
            "Each round multiplies the weight of every misclassified row by "
            "$alpha = (1 + 2 gamma) \\/ (1 - 2 gamma)$. If every round's weighted error is at most "
            "$1\\/2 - gamma$, the total weight and the share of the $n$ rows that the vote gets "
            "wrong satisfy"
        ),
        doc.Math('W(T) <= n (1 + 2 gamma)^T, quad "training error" <= (1 - 4 gamma^2)^(T \\/ 2).'),
        doc.prose(
            "Tied votes count as errors. No row is wrong from round "
            "$T_0 = floor(2 ln n \\/ (-ln(1 - 4 gamma^2))) + 1$ on."
        ),
    ),
    "adaboost": doc.Theorem(
        "AdaBoost",
        doc.prose(
            "A round with the weighted error $epsilon_t$ gets the vote "
            "$ln sqrt((1 - epsilon_t) \\/ epsilon_t)$. Whatever these errors are, the share of "
            "rows with a margin of at most $theta$ is at most"
        ),
        doc.Math("product_(t=1)^T 2 sqrt(epsilon_t^(1 - theta) (1 - epsilon_t)^(1 + theta))."),
        doc.prose(
            "At $theta = 0$ this bounds the training error. With $epsilon_t = 1\\/2 - gamma$ it "
            "also bounds the margins of the majority vote."
        ),
        "Freund and Schapire 1997; Schapire, Freund, Bartlett and Lee 1998",
    ),
}
EDGE = doc.Theorem(
    "The best edge of stumps",
    doc.prose(
        "Under any weights, some stump has a weighted error of at most $1\\/2 - gamma^*$. For any "
        "distribution $q$ on stumps and any $p$ on rows,"
    ),
    doc.Math("1/2 min_i sum_h q_h y_i h(x_i) <= gamma^* <= 1/2 max_h sum_i p_i y_i h(x_i)."),
    doc.prose(
        "A linear program proposes $q$ and $p$. Both ends are evaluated on the whole sample, and "
        "the two distributions are stored with the results."
    ),
)


def chapter(tables: Tables) -> doc.Chapter:
    if not (runs := where(tables[BoostingRun], control=False)):
        return doc.Chapter([])
    verdicts = [row for row in tables[VerdictRow] if row.claim in CLAIMS]
    # Controls tell the most, then the lecture's own method with its premise met.
    controlled = {run.entry for run in where(tables[BoostingRun], control=True)}
    runs.sort(key=lambda r: (r.entry not in controlled, not r.gamma, r.algorithm == "adaboost"))
    parts = [_part(run, tables, verdicts) for run in runs]
    blocks: list[doc.Block] = [
        doc.Paragraph(*_found(verdicts)),
        doc.Paragraph(INTRODUCTION),
        *(theorem for name, theorem in THEOREMS.items() if where(runs, algorithm=name)),
        doc.fold_long("The runs in numbers", _table(runs, tables, verdicts)),
        *doc.fold_rest("Further boosting runs", parts, 3),
        doc.Details("How the edge of stumps is proved", [EDGE] if tables[EdgeBracket] else []),
    ]
    return doc.Chapter(
        [doc.Section("Boosting", blocks, verdicts)],
        {"learning experiment": len(runs)},
        list(_claims(tables, verdicts)),
        terms=TERMS,
        classified={run.data for run in runs},
    )


def _claims(tables: Tables, verdicts: list[VerdictRow]) -> Iterator[doc.Claim]:
    runs = tables[BoostingRun]

    def tested(own: list[BoostingRun]) -> str:
        own = where(own, control=False)
        hard = ", one against an adversary" if len(where(own, learner="adversary")) == 1 else ""
        return counted(len(own), "run") + hard

    for algorithm, own in grouped(runs, "algorithm").items():
        names = {run.experiment for run in own}
        found = [row for row in verdicts if row.subject in names and row.claim != MARGINS]
        formula = doc.Math(f'"training error" <= {ERRORS[algorithm]}')
        title = "Boosting by majority vote" if algorithm == "majority" else NAMES[algorithm]
        yield doc.Claim(title, found, formula, tested(own), _unused(found, tables[Round]))
    share = doc.prose(
        "Boosting: the share of rows with a margin up to $theta$ is at most "
        "$product_t sqrt((1 - 2 gamma_t)^(1 - theta) (1 + 2 gamma_t)^(1 + theta))$"
    )
    yield doc.Claim(share, where(verdicts, claim=MARGINS), tested=tested(runs))


def _unused(verdicts: list[VerdictRow], rounds: list[Round]) -> str | None:
    """A verdict quotes the last round, by which most runs get no row wrong."""
    ends = where(verdicts, claim=bounds.MISTAKES, standing="holds")
    if not ends or any(row.measured for row in ends):
        return None
    names = {row.subject for row in ends}
    telling = (row for row in rounds if row.experiment in names and 0 < row.bound < 0.5)
    most = max((row.train_error / row.bound for row in telling), default=0)
    earlier = f"; earlier rounds used up to {percent(most, 2)}" if most else ""
    runs = counted(len(ends), "run")
    return f"The share is 0% since {runs} ended with no training row wrong{earlier}."


def _found(verdicts: list[VerdictRow]) -> Iterator[doc.Text]:
    for claim in bounds.MISTAKES, MARGINS:
        own = where(verdicts, claim=claim, control=False)
        held = len(where(own, verdict="holds"))
        yield f"The {claim} held in {held} of {counted(len(own), 'run')}. " if own else ""
    if controls := where(verdicts, control=True):
        caught = len(where(controls, alarming=False))
        yield f"Of {len(controls)} runs with a wrong multiplier, {caught} were caught. "
    for row in where(verdicts, claim=bounds.PREMISE, verdict="premise_failed"):
        yield ["In ", doc.Code(row.subject), f" the weak rules lost their edge ({row.note}). "]


def _table(runs: list[BoostingRun], tables: Tables, verdicts: list[VerdictRow]) -> doc.Table:
    ends = {row.experiment: row.bound for row in tables[Round]}
    rows = []
    for run in runs:
        sizes = run.rows, run.gamma, run.rounds_needed, run.rounds
        errors = run.train_error, ends.get(run.experiment), run.test_error
        rows.append([run.experiment, _method(run), *sizes, *errors])
    heads: list[doc.Text] = ["Run", "Method", "Rows", "γ", doc.Math("T_0"), "Rounds"]
    caption = "Boosting runs. Errors and bounds are shares of the rows, after the last round."
    shows = [row for row in verdicts if row.claim in (bounds.IDENTITY, bounds.GROWTH, EDGES)]
    return doc.Table(caption, [*heads, "Training error", "Bound", "Test error"], rows, shows=shows)


def _method(run: BoostingRun) -> str:
    return f"{NAMES[run.algorithm]} over {LEARNERS.get(run.learner, run.learner)}"


def _part(run: BoostingRun, tables: Tables, verdicts: list[VerdictRow]) -> doc.Section:
    name, key = run.experiment, "boosting-" + run.experiment.replace("/", ".")
    title = _method(run) + (f", on the data “{run.data}”" if run.data else "")
    if run.failure:
        return doc.Section(title, [doc.Paragraph(f"Run {name} did not finish: {run.failure}.")])
    rounds, own = where(tables[Round], experiment=name), where(verdicts, subject=name)
    story = _story(run, rounds, where(tables[EdgeBracket], experiment=name))
    figures = [
        _errors(key, run, rounds, [v for v in own if v.claim in (bounds.PREMISE, bounds.MISTAKES)]),
        _margins(key, run, where(tables[Margin], experiment=name), where(own, claim=MARGINS)),
    ]
    if wrong := where(verdicts, experiment=run.entry, control=True):
        figures.insert(
            1, _controls(key, where(tables[BoostingRun], entry=run.entry), tables, wrong)
        )
    return doc.Section(title, [doc.Paragraph(*story), *doc.fold_rest("Its margins", figures, 2)])


def _story(run: BoostingRun, rounds: list[Round], edges: list[EdgeBracket]) -> Iterator[doc.Text]:
    last, hardest = rounds[-1], max(row.weighted_error for row in rounds)
    yield ["Run ", doc.Code(run.experiment), f" ends after {counted(last.round, 'round')} with "]
    yield ["a training error of ", last.train_error, ", against a bound of ", last.bound, ". "]
    if run.test_error is not None:
        yield f"The test error is {percent(run.test_error)}, against "
        yield f"{percent(run.baseline_error)} for always answering with the larger class. "
    yield f"The largest weighted error was {number(hardest, 4)}"
    yield f", where ½ − γ = {number(0.5 - run.gamma, 4)} is allowed. " if run.gamma else ". "
    for edge in edges:
        remark = bounds.edge_remark(edge.lower, edge.upper, run.rows)
        if edge.lower > 0:
            width = number(edge.upper - edge.lower, 2)
            yield f"The edge that stumps always have here is proved to within {width}: {remark}."
        else:
            yield f"Here {remark}, so no γ is guaranteed."


def _bound_legend(verdicts: Sequence[Verdict | VerdictRow]) -> str | None:
    """A curve above a bound that was never promised must not look like a refutation."""
    outcomes = {row.verdict for row in verdicts if row.claim in (bounds.MISTAKES, MARGINS)}
    return "bound, had the edge held" if "premise_failed" in outcomes else None


def errors_chart(rounds: list[Round], rows: int, verdicts: Sequence[Verdict | VerdictRow]) -> Chart:
    legend = _bound_legend(verdicts)
    x, floor = [row.round for row in rounds], 0.5 / rows
    series = [
        Series("weighted error", x, [row.weighted_error for row in rounds], "line", None),
        Series("training error", x, [row.train_error for row in rounds]),
        Series("training bound", x, [row.bound for row in rounds], "bound", legend=legend),
    ]
    if not math.isnan(rounds[-1].test_error):
        series.append(Series("test error", x, [row.test_error for row in rounds], "line", 1))
    return Chart(Axis("round"), Axis("share of rows", log=True), series, floor, "under half a row")


def _errors(key: str, run: BoostingRun, rounds: list[Round], shows: list[VerdictRow]) -> doc.Figure:
    caption = ["The training error of ", doc.Code(run.experiment), " and its bound, in each round."]
    return doc.Figure(key, errors_chart(rounds, run.rows, shows), caption, shows)


def margins_chart(rows: list[Margin], verdicts: Sequence[Verdict | VerdictRow]) -> Chart:
    x = [row.theta for row in rows]
    series = [
        Series("measured", x, [row.share for row in rows]),
        Series("bound", x, [row.bound for row in rows], "bound", legend=_bound_legend(verdicts)),
    ]
    return Chart(Axis("margin θ"), Axis("share of rows with margin ≤ θ"), series)


def _margins(key: str, run: BoostingRun, rows: list[Margin], shows: list[VerdictRow]) -> doc.Figure:
    caption = ["The margins of the final vote of ", doc.Code(run.experiment), ", and their bound: "]
    caption.append(f"{listed(row.standing for row in shows)}.")
    return doc.Figure(f"{key}.margins", margins_chart(rows, shows), caption, shows)


def _controls(
    key: str, runs: list[BoostingRun], tables: Tables, shows: list[VerdictRow]
) -> doc.Figure:
    series = []
    for look, run in enumerate(sorted(runs, key=lambda run: run.control)):
        own = where(tables[Round], experiment=run.experiment)
        even = [row for row in own if row.round % 2 == 0 and row.bound * run.rows >= 1]
        x, ratios = [row.round for row in even], [row.train_error / row.bound for row in even]
        series.append(Series(MULTIPLIERS[run.power], x, ratios, look=look))
    series.append(Series("bound", [0, max(r.rounds or 0 for r in runs)], [1, 1], "bound", None))
    chart = Chart(Axis("round"), Axis("training error / bound", log=True), series)
    caption = (
        "The right multiplier α and four wrong ones, in the even rounds, where votes can tie, "
        "until the bound is below one row. A curve above 1 breaks the bound."
    )
    return doc.Figure(f"{key}.controls", chart, caption, shows)
