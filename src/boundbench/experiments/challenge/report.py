"""How hard each claim was tested, how near it came to failing, and what broke it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from boundbench.experiments.challenge.charts import highest, ratio_chart, sketch_chart
from boundbench.experiments.challenge.judge import EXPERIMENT
from boundbench.experiments.challenge.records import (
    CHALLENGE,
    ChallengeRow,
    ChallengeRun,
    HardestRow,
    SketchPoint,
    WorstCaseRow,
    subject_of,
)
from boundbench.report import document as doc
from boundbench.report.charts import Series
from boundbench.report.document import Code, Figure, Text
from boundbench.report.words import counted, joined, number, percent
from boundbench.results.records import Tables, grouped, where
from boundbench.results.verdicts import VerdictRow

_TERMS: Text = [
    doc.Strong("Hard problems"),
    " are built to break a claim. An ",
    doc.Strong("exact worst case"),
    " covers every problem of a class, at one number of steps T.",
]
_METHOD = (
    "A challenge searches hard problems in every class of functions that a claim covers. If the "
    "method's steps do not depend on its answers, a semidefinite program also gives its exact "
    "worst case."
)


@dataclass(frozen=True)
class _Story:
    """All that the tables hold on one challenge."""

    row: ChallengeRow
    verdicts: list[VerdictRow]  # on the hardest problem, and then those that were proved
    runs: list[ChallengeRun]
    hardest: list[HardestRow]
    exact: list[WorstCaseRow]
    sketch: list[SketchPoint]
    ordinary: list[VerdictRow]  # the same claim, on the study's own problems

    @property
    def name(self) -> Text:
        name = Code(" / ".join(filter(None, [self.row.solver, self.row.params])))
        return ["the last iterate of ", name] if self.row.control else name

    @property
    def key(self) -> str:
        return subject_of(self.row)

    @property
    def refuted(self) -> bool:
        return self.verdicts[0].verdict == "refuted"


def chapter(tables: Tables) -> doc.Chapter:
    stories = list(_stories(tables))
    if not stories:
        return doc.Chapter([])
    by_solver: dict[str, list[_Story]] = {}
    for story in stories:
        by_solver.setdefault(story.row.solver, []).append(story)
    alarms, figures = list[Figure](), list[Figure]()
    for story in (story for story in stories if story.row.file and not story.row.control):
        controls = [s for s in by_solver[story.row.solver] if s.row.control and s.row.file]
        own = [_ratio_figure(story, controls), *(f for s in (story, *controls) for f in _sketch(s))]
        (alarms if story.refuted else figures).extend(own)
    blocks = [
        doc.Paragraph(*(_finding(story) for story in _most_telling(stories)), _METHOD),
        *doc.fold_rest("More challenges", figures, 2),
        doc.Details("The challenges in numbers", [_table(stories), _exact_table(stories)]),
    ]
    shown = [verdict for story in stories for verdict in story.verdicts]
    claims = [_claim(own) for own in by_solver.values()]
    return doc.Chapter(
        [doc.Section("Challenges", blocks, shown)], claims=claims, terms=_TERMS, refutations=alarms
    )


def _stories(tables: Tables) -> Iterator[_Story]:
    runs = grouped(tables[ChallengeRun], *CHALLENGE)
    hardest = grouped(tables[HardestRow], *CHALLENGE)
    exact = grouped(tables[WorstCaseRow], *CHALLENGE)
    sketches = grouped(tables[SketchPoint], *CHALLENGE)
    curves = grouped(tables[VerdictRow], "curve")
    on_data = grouped(where(tables[VerdictRow], tight=False, control=False), "solver")
    for row in tables[ChallengeRow]:
        key = row.solver, row.params, row.control
        ending = " / ".join(filter(None, [row.solver, row.params]))
        ordinary = [v for v in on_data.get(row.solver, []) if v.curve == f"{v.problem} / {ending}"]
        verdicts = where(curves[subject_of(row)], experiment=EXPERIMENT)
        own = runs.get(key, []), hardest.get(key, []), exact.get(key, []), sketches.get(key, [])
        yield _Story(row, verdicts, *own, ordinary)


def _claim(stories: list[_Story]) -> doc.Claim:
    """For page one, where it joins the solver's row."""
    own = [story for story in stories if not story.row.control]
    tested = f"a search of {counted(sum(story.row.problems for story in own), 'hard problem')}"
    if longest := max((each.steps for story in own for each in story.hardest), default=0):
        tested += f", T ≤ {longest:,}"
    if all(story.refuted for story in own):
        tested += ", until one broke it"
    if proved := [v.steps or 0 for story in own if not story.refuted for v in story.verdicts[1:]]:
        tested += f"; exact worst cases, T ≤ {max(proved)}"
    return doc.Claim(
        own[0].row.title,
        [verdict for story in stories for verdict in story.verdicts],
        tested=tested,
        note=next((story.row.untested for story in own if story.row.file), None),
        key=own[0].row.solver,
        causes={story.verdicts[0].subject: list(_cause(story)) for story in own if story.refuted},
    )


def _cause(story: _Story) -> Iterator[str]:
    row, first = story.row, story.verdicts[0]
    yield "That problem meets all that the claim assumes, so the claim is false. "
    yield f"It is {_kind(row)}"
    yield f"; {note}. " if (note := row.rules.verdict("", story.runs).note) else ". "
    if row.constraint_active and "unconstrained" in row.tested:
        yield "The edge of its feasible set plays a part, so the claim may still be true for "
        yield "problems with no constraint. "
    if story.ordinary and all(each.verdict == "holds" for each in story.ordinary):
        yield "The study's ordinary problems were too easy to show the failure. "
    # A refutation is the smallest that was found, so it may understate the failure.
    ratios = [(each.lower / each.bound, each.steps) for each in story.exact if each.bound > 0]
    ratio, steps = max(ratios, default=(0, 0))
    if ratio > 1.05 * first.ratio:
        yield f"At T\u00a0=\u00a0{steps} the exact worst case is {number(ratio)} times the bound."


def _kind(row: ChallengeRow) -> str:
    known = {"D": row.D, "G": row.G, "R": row.R, "L": row.L, "μ": row.mu}
    sizes = (f"{key}\u00a0=\u00a0{number(x)}" for key, x in known.items() if 0 < x < math.inf)
    place = f"{row.family} in {counted(row.features or 0, 'dimension')}"
    return f"{place} ({row.function_class}), with {', '.join(sizes)}"


def _most_telling(stories: list[_Story]) -> list[_Story]:
    return sorted(stories, key=lambda story: not story.verdicts[0].alarming)[:4]


def _finding(story: _Story) -> Text:
    row, verdict = story.row, story.verdicts[0]
    if not row.file:
        return ["The claim of ", story.name, f" was not tested: {verdict.note.rstrip('.')}. "]
    at = f"{percent(verdict.ratio, 4)} of the bound at T = {row.steps:,}"
    if story.refuted:
        lead = ["As a control, ", story.name] if row.control else ["The claim of ", story.name]
        return [lead, f" is refuted by {row.family}, with {at}. "]
    tried = f" withstood {counted(row.problems, 'problem')}; the hardest reached {at}"
    attained = [
        each.steps for each in story.exact if abs(each.lower - each.bound) < 1e-4 * each.bound
    ]
    exactly = [
        "; its exact worst case equals the bound at T = ",
        joined(map(str, dict.fromkeys(attained)), 9),
    ]
    return ["The claim of ", story.name, tried, exactly if attained else "", ". "]


def _exact_series(story: _Story, label: str, look: int) -> list[Series]:
    ratios = ((each.steps, each.lower / each.bound) for each in story.exact if each.bound)
    return highest(label, ratios, "line", look)


def _ratio_figure(story: _Story, controls: list[_Story]) -> Figure:
    searched = ((each.steps, each.measured / each.bound) for each in story.hardest if each.bound)
    series = [
        *highest("hardest problem found", searched, "second", 0),
        *_exact_series(story, "exact worst case", 2),
        *(each for s in controls for each in _exact_series(s, "the same, last iterate", 3)),
        *highest(
            "the study's problems", ((v.steps or 0, v.ratio) for v in story.ordinary), "points", 1
        ),
    ]
    if story.refuted:
        first = story.verdicts[0]
        series += highest("counterexample", [(first.steps or 0, first.ratio)], "crosses", None)
    caption = [
        "How near ",
        story.name,
        " comes to its claim. Each curve is the greatest share of the bound at each T; above 1 "
        "the claim is broken.",
        " A mean over few runs can lie above it by chance." if story.row.claim != "always" else "",
    ]
    shown = [verdict for each in (story, *controls) for verdict in each.verdicts]
    return Figure(story.key, ratio_chart(series), caption, shown)


def _sketch(story: _Story) -> Iterator[Figure]:
    if not story.sketch:
        return
    row, parts = story.row, grouped(story.sketch, "part")
    caption = [
        "The counterexample for ",
        story.name,
        f" at T = {row.steps:,}: {_kind(row)}.",
        " The first of its runs is shown." if row.claim != "always" else "",
    ]
    chart = sketch_chart({part: [(p.x, p.y) for p in points] for part, points in parts.items()})
    yield Figure(f"{story.key} counterexample", chart, caption, story.verdicts[:1])


def _table(stories: list[_Story]) -> doc.Table:
    rows: list[list[Text]] = [
        [
            s.name,
            s.verdicts[0].standing,
            s.row.problems,
            s.row.tested,
            s.row.family,
            s.row.steps,
            s.verdicts[0].ratio,
            s.row.untested,
        ]
        for s in stories
    ]
    columns = [
        "Method",
        "Verdict",
        "Problems",
        "Classes",
        "Hardest",
        "T",
        "Measured / claim",
        "Left out",
    ]
    return doc.Table(["Each challenge, from ", doc.File("challenges.csv"), "."], columns, rows)


def _exact_table(stories: list[_Story]) -> doc.Table:
    rows: list[list[Text]] = [
        [
            story.name,
            each.function_class,
            each.steps,
            *(number(end / each.bound, 7) for end in (each.lower, each.upper)),
        ]
        for story in stories
        for each in story.exact
        if each.bound > 0
    ]
    caption = [
        "Exact worst cases as multiples of the claim, from ",
        doc.File("worst_cases.csv"),
        ". A real run reaches the lower end, and a dual certificate proves the upper.",
    ]
    return doc.Table(caption, ["Method", "Class", "T", "At least", "At most"], rows)
