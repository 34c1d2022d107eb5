"""The datasets, the problems and their certified optima."""

from collections.abc import Iterator

from boundbench.experiments.tables import Row
from boundbench.problems.domains import DOMAINS
from boundbench.problems.losses import LOSSES
from boundbench.problems.penalties import PENALTIES
from boundbench.report.convergence.evidence import MOST_EXAMINED, Evidence
from boundbench.report.document import (
    Block,
    Code,
    Math,
    Paragraph,
    Ref,
    Section,
    Table,
    Text,
    fold_long,
    prose,
)
from boundbench.report.rows import column, where
from boundbench.report.words import joined, number, percent


def section(evidence: Evidence) -> Section:
    problems = list(evidence.problems.values())
    blocks = [_datasets(evidence.tables.get("datasets", []), _numeric(evidence))]
    if problems:
        references = where(evidence.tables["references"], rounds=None, variant=None)
        optima = {row["problem"]: row for row in references}
        blocks = [
            _introduction(problems),
            *blocks,
            _problems(problems, optima),
            *_remarks(evidence),
        ]
    return Section("Data and problems" if problems else "Data", blocks)


def _introduction(problems: list[Row]) -> Paragraph:
    with_data = prose(
        "With data, $f$ is the mean over the rows $(x, y)$ of a loss at $z = x dot w$, plus any "
        "penalty. "
    )
    return Paragraph(
        prose("Each problem minimises a function $f$ over a convex set. "),
        with_data if any(row["loss"] for row in problems) else None,
        prose("The optimum $f^*$ is bracketed between the value at a feasible point and a dual "),
        ["bound (", Ref("problems"), "), so no solver is taken at its word. A gap is measured "],
        "from the bracket's lower end, and never flatters a run.",
    )


def _classifies(problem: Row) -> bool:
    return problem["loss"] in LOSSES and LOSSES[problem["loss"]].classifies


def _numeric(evidence: Evidence) -> set[str]:
    """Datasets whose targets were only used as numbers, even if there are just two of them."""
    problems, tables = evidence.problems.values(), evidence.tables
    learners = [*tables.get("boosting_runs", []), *tables.get("generalization", [])]
    classified = column([*filter(_classifies, problems), *learners], "data")
    return set(column(problems, "data")).difference(classified)


def _datasets(datasets: list[Row], numeric: set[str]) -> Block:
    unmapped = dict.fromkeys(("labels", "majority_error", "majority_test_error"))
    datasets = [row | unmapped if row["data"] in numeric else row for row in datasets]
    rows = [
        [
            row["data"],
            _origin(row),
            "\u00a0/\u00a0".join(map(number, filter(None, [row["rows"], row["test_rows"]]))),
            row["features"],
            row["labels"] and row["labels"].replace(" → ", "\u00a0→\u00a0"),
            _errors(row["majority_error"], row["majority_test_error"], share=True),
        ]
        for row in datasets
    ]
    columns = ["Data", "Source, and every change made", "Rows", "Features", "Labels", "Baseline"]
    caption = (
        "Datasets. The baseline is the error of always answering with the larger class. A number "
        "after a slash is for the test rows, and a hash is the start of a SHA-256."
    )
    return fold_long("The datasets", Table(caption, columns, rows))


def _origin(dataset: Row) -> str:
    target = dataset["target"] and f"target {dataset['target']}"
    hashes = [
        f"{word} {dataset[key][:12]}"
        for word, key in (("hash", "sha256"), ("test hash", "test_sha256"))
        if dataset[key]
    ]
    return "; ".join(filter(None, [dataset["source"], *hashes, target, dataset["transformations"]]))


def _errors(train: float | None, test: float | None, share: bool) -> str:
    told = percent if share else number
    return "\u00a0/\u00a0".join(told(error) for error in (train, test) if error is not None)


def _problems(problems: list[Row], optima: dict[str, Row]) -> Block:
    rows = []
    for row in problems:
        optimum = optima.get(row["problem"])
        rows.append(
            [
                row["problem"],
                row["data"],
                _objective(row),
                _domain(row),
                number(optimum["lower"], 6) if optimum else None,
                number(optimum["upper"] - optimum["lower"], 1) if optimum else None,
                row["constraint_active"],
                _errors(row["train_error"], row["test_error"], _classifies(row)),
            ]
        )
    columns: list[Text] = ["Problem", "Data", "Objective", "Set", Math("f^*"), "Width"]
    caption = prose(
        "Problems and their certified optima. $f^*$ is the lower end of a bracket of the given "
        "width. “Active” says whether the constraint binds there. The error is that of the "
        "optimum: the share misclassified, or the mean squared error (training / test)."
    )
    table = Table(caption, [*columns, "Active", "Error"], rows, key="problems")
    return fold_long("The problems", table)


def _objective(problem: Row) -> Text:
    """Formulas are looked up by name, never read from a table."""
    loss, penalty = LOSSES.get(problem["loss"]), PENALTIES.get(problem["penalty"])
    if problem["objective"] == "tight":
        return "tight instance"
    text: list[Text] = [Math(loss.formula) if loss else problem["objective"] or problem["loss"]]
    if problem["lam"]:
        term = Math(penalty.formula) if penalty else problem["penalty"]
        text += [" + ", term, ", ", Math("lambda"), f"\u00a0=\u00a0{number(problem['lam'])}"]
    if problem["intercept"]:
        text.append(", intercept")
    if problem["order"] not in (None, "given"):
        text.append(f", rows {problem['order']}")
    return text


def _domain(problem: Row) -> Text:
    domain = DOMAINS.get(problem["domain"])
    radius = f"\u00a0=\u00a0{number(problem['radius'])}"
    return [Math(domain.formula) if domain else problem["domain"], ", ", Math("rho"), radius]


def _remarks(evidence: Evidence) -> Iterator[Block]:
    problems = evidence.problems.values()

    def names(key: str) -> Text:
        return joined(Code(row["problem"]) for row in problems if row[key])

    text: list[Text] = []
    if hindsight := names("radius_auto"):
        text += [
            ["The radius used hindsight for ", hindsight, ": it was chosen to hold the "],
            "unconstrained optimum, which a solver would not know. ",
        ]
    if trivial := names("start_is_optimal"):
        text += ["The start is already optimal for ", trivial, ", so there is nothing to solve. "]
    if failed := names("error"):
        first = next(row for row in problems if row["error"])
        text += ["Nothing was run on ", failed, ", for want of a certified optimum. For "]
        text += [Code(first["problem"]), f": {first['error'].rstrip('.')}. "]
    if len(evidence.examined) == MOST_EXAMINED < len(evidence.ordinary):
        text.append(
            f"Figures of gap and regret are drawn for {len(evidence.drawn):,} problems, and the "
            f"other figures for {MOST_EXAMINED}, taken evenly from the list. "
            "The summaries cover every problem."
        )
    if text:
        yield Paragraph(text)
