"""Short claims about functions and data."""

from boundbench.experiments.tables import Row
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.document import Block, Code, Figure, Math, Paragraph, Ref, Table, Text, prose
from boundbench.report.rows import column, grouped, where
from boundbench.report.words import span


def convexity(rows: list[Row]) -> list[Block]:
    def finding(checks: list[Row], check: str) -> Text:
        (row,) = where(checks, check=check)
        return ["fails by ", row["excess"]] if row["counterexample"] else "none found"

    functions = grouped(sorted(rows, key=lambda row: not row["convex"]), "function")
    caught = {row["function"] for row in rows if row["counterexample"]}
    convex = set(column(where(rows, convex=True), "function"))
    return [
        Paragraph(
            prose(
                "A convex function lies below its chords and above its tangents, "
                "$f(y) >= f(x) + nabla f(x) dot (y - x)$, and its Hessian has no negative "
                "eigenvalue. A search for points that break each "
            ),
            f"condition found some for {len(caught - convex)} of the "
            f"{len(functions) - len(convex)} functions that are not convex, which serve as "
            f"controls, and for {len(caught & convex) or 'none'} of the {len(convex)} that are (",
            Ref("demonstration-convexity"),
            "). A counterexample is a proof; finding none is only evidence.",
        ),
        Table(
            f"Counterexamples to convexity on the cube [−1, 1] in {rows[0]['features']} "
            "dimensions. The points themselves are in convexity.csv.",
            ["Function", "Convex", "Chord", "Tangent", "Hessian"],
            [
                [
                    name,
                    name in convex,
                    *(finding(checks, c) for c in ("chord", "tangent", "hessian")),
                ]
                for name, checks in functions.items()
            ],
            "demonstration-convexity",
        ),
    ]


def log_sum_exp(rows: list[Row]) -> list[Block]:
    series = []
    for look, (d, spreads) in enumerate(grouped(rows, "features").items()):
        shown = [row for row in spreads if row["spread"]]
        x, band = column(shown, "spread"), (column(shown, "least"), column(shown, "most"))
        series += [
            Series(f"d = {d}", x, column(shown, "mean"), look=look, band=band),
            Series(f"ln {d}", x, column(shown, "bound"), "bound", None, legend="ln d"),
        ]
    return [
        Paragraph(
            prose("The claim is $max_i x_i <= ln sum_i e^(x_i) <= max_i x_i + ln d$. "),
            "Over all points tried, the excess over the maximum ran from ",
            span(row[end] / row["bound"] for row in rows for end in ("least", "most")),
            " times ln d. Equal coordinates attain the upper end, and far-spread ones approach "
            "the lower (",
            Ref("demonstration-log-sum-exp"),
            ").",
        ),
        Figure(
            "demonstration-log-sum-exp",
            Chart(Axis("spread of the coordinates", log=True), Axis("log-sum-exp − max"), series),
            "Log-sum-exp above the maximum, at normal points of growing standard deviation: the "
            "mean, and a band from the least to the greatest.",
            shows=["log_sum_exp"],
        ),
    ]


def sparsity(rows: list[Row]) -> list[Block]:
    l1, l2 = where(rows, penalty="l1"), where(rows, penalty="l2")
    series = [
        Series(label, column(part, "strength"), column(part, "nonzeros"), look=look)
        for look, (label, part) in enumerate([("ℓ₁: at most", l1), ("ℓ₂: at least", l2)])
    ]
    features = rows[0]["features"]
    return [
        Paragraph(
            ["With ", Code(rows[0]["loss"]), " loss on ", Code(rows[0]["data"])],
            prose(", the optimum under $lambda norm(w)_1$"),
            f" keeps at most {span(column(l1, 'nonzeros'))} of {features:,} weights as λ varies, "
            "and that under ",
            Math("lambda norm(w)_2"),
            f" at least {span(column(l2, 'nonzeros'))} (",
            Ref("demonstration-sparsity"),
            "). No threshold on small weights is involved: the certified bracket confines the "
            "gradient at the true optimum, and that decides which weights are zero.",
        ),
        Figure(
            "demonstration-sparsity",
            Chart(
                Axis("λ, as a share of the λ that makes w = 0", log=True),
                Axis("non-zero weights", limits=(0, 1.08 * features)),
                series,
            ),
            "Proved counts of the non-zero weights of the optimum under each penalty.",
            shows=["sparsity"],
        ),
    ]


def linear_system(rows: list[Row]) -> list[Block]:
    return [
        Paragraph(
            prose(
                "For symmetric positive definite $A$, the gradient of $1/2 x^top A x - b dot x$ is "
                "$A x - b$, so an interior optimum solves the system. A point within $epsilon$ of "
                "that optimum's value has a residual of at most $sqrt(2 L epsilon)$. On the "
                "boundary the premise fails, and nothing is promised ("
            ),
            Ref("demonstration-linear-system"),
            ").",
        ),
        Table(
            [
                f"Certified optima on two balls, for {rows[0]['features']} unknowns at condition ",
                rows[0]["condition"],
                ". The solution of the system has norm 1.",
            ],
            ["Radius", "Interior", "Residual ‖Ax − b‖", "Bound", "Distance to a direct solve"],
            [
                [
                    row["radius"],
                    row["interior"],
                    row["residual"],
                    row["bound"] if row["interior"] else None,
                    row["distance"],
                ]
                for row in rows
            ],
            "demonstration-linear-system",
        ),
    ]


def separability(rows: list[Row]) -> list[Block]:
    def witness(row: Row) -> Text:
        if row["separable"]:
            return ["a separator of norm ", row["norm"]]
        return [row["entries"], " rows that cancel to ", row["measured"]]

    return [
        Paragraph(
            prose(
                "Rows are separable with margin 1 if some $w$ has $y_i (x_i dot w) >= 1$ on all of "
                "them, which is when the hinge loss can reach 0. Such a $w$ is the witness for "
                "yes. The witness for no is a weighted mean of the $y_i x_i$ that cancels, as no "
                "$w$ has a positive product with that ("
            ),
            Ref("demonstration-separability"),
            ").",
        ),
        Table(
            "Separability. The witnesses are in separability_witness.csv.",
            ["Data", "Rows", "Intercept", "Separable", "Witness"],
            [
                [Code(row["data"]), row["rows"], row["intercept"], row["separable"], witness(row)]
                for row in rows
            ],
            "demonstration-separability",
        ),
    ]
