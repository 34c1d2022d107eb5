"""The report of one study in which much goes wrong, read back from its files."""

import csv
import html
import math
import re

import pandas as pd
import pytest
from pypdf import PdfReader

import boundbench as bb
from boundbench.experiments import kinds
from boundbench.experiments.convergence.records import RunRow
from boundbench.experiments.convergence.report import chapter
from boundbench.report import verdicts
from boundbench.report.answer import answer
from boundbench.report.build import publish
from boundbench.report.charts import Axis, Chart, Series
from boundbench.report.document import Chapter, Claim, Table
from boundbench.report.latex import latex
from boundbench.results.records import Tables, where
from boundbench.results.tables import read_provenance, read_tables
from boundbench.results.verdicts import VerdictRow

HOSTILE = ["<script>", "#panic()", "$x_$", "=1+1", "λέξη", "é"]


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def page_text(folder):
    body = (folder / "report.html").read_text("utf-8").split("</style>")[1].split("<script")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split())


def figure_data(folder, name):
    return pd.read_csv(folder / "report" / "figures" / f"{name}.csv")


def table(folder, name):
    return pd.read_csv(folder / "results" / f"{name}.csv")


def summary(folder):
    """The rows of page one, as text."""
    page = (folder / "report.html").read_text("utf-8")
    rows = page.split('class="summary"')[1].split("</table>")[0].split("<tbody")[1:]
    return [" ".join(html.unescape(re.sub("<[^>]*>", "", "<" + row)).split()) for row in rows]


def test_page_one_says_what_failed_and_why(troubled):
    refuted = table(troubled, "verdicts").query("verdict == 'refuted' and not control")
    worst = refuted.loc[(refuted.measured / refuted.bound).idxmax()]
    assert worst.bound == pytest.approx(1e-4)
    rows = summary(troubled / "report")
    assert all(name in rows[at] for at, name in enumerate(["boastful", "crashing", "lost"]))
    assert f"{len(refuted)} fail" in rows[0] and "faulty" in rows[1] and "ValueError" in rows[1]
    first = pdf_pages(troubled / "report" / "report.pdf")[0]
    assert f"3 of {len(rows)} claims failed" in first
    assert f"the gap is {worst.measured:.3g}, where the claim allows 10−4" in first
    assert "D * G / T" in rows[0] and "bounds the gradients" in first
    assert all(f"{word}: " in first for word in ("Refuted", "Faulty", "Holds", "Bound used"))
    assert any("fista" in row and "not tested" in row and "smooth" in row for row in rows)


def test_page_one_gives_the_share_of_each_bound_that_was_used(lecture):
    checks = table(lecture, "verdicts").query("claim == 'gap bound' and not vacuous")
    share = 100 * (checks.measured / checks.bound).max()
    rows = summary(lecture / "report")
    (row,) = (row for row in rows if "(gd)" in row)
    assert f"{share:.2g}%" in row and "1 ordinary problem, T ≤ 1,024" in row
    assert any("majority vote" in row and "4 controls caught" in row for row in rows)


def test_page_one_explains_a_bound_that_went_unused(lecture):
    rounds = table(lecture, "boosting").query("experiment == 'adaboost'")
    early = rounds.query("bound < 0.5")
    assert rounds.train_error.iloc[-1] == 0
    (row,) = (row for row in summary(lecture / "report") if row.startswith("AdaBoost"))
    assert "no training row wrong" in row
    assert f"used up to {100 * (early.train_error / early.bound).max():.2g}%" in row


def verdict(outcome, **cells):
    row = {"claim": "c", "subject": "s", "measured": 1.0, "bound": 2.0, "verdict": outcome}
    row["false_alarm"] = 0.0
    return VerdictRow.parse(row | {"control": False, "vacuous": False, "alarming": False} | cells)


@pytest.mark.parametrize(
    ("other", "word"),
    [
        (verdict("refuted", alarming=True), "refuted"),
        (verdict("holds", control=True, alarming=True), "check too weak"),
        (verdict("inconclusive", bounded="gap"), "inconclusive"),
        (verdict("holds", bounded="gap", vacuous=True), "vacuous"),
        (verdict("premise_failed", bounded="gap"), "not tested"),
        (verdict("refuted", control=True), "holds"),
    ],
)
def test_a_check_that_passes_hides_no_other(other, word):
    (finding,) = answer([verdict("holds"), other], [])[-1].findings
    assert finding.verdict == word and finding.alarming == other.alarming


def test_passing_is_not_called_a_proof():
    lead = str(answer([verdict("holds")], [])[0].text)
    assert "1 of 1 claim passed" in lead and "not a proof" in lead


def test_a_failure_names_its_setting_and_tells_its_numbers_apart():
    place = {"problem": "p", "solver": "mine", "steps": 1, "curve": "p / mine / beta=0.9"}
    (finding,) = answer([verdict("refuted", measured=2.00004, **place)], [])[-1].findings
    why = str(finding.why)
    assert "beta=0.9" in why and "after 1 step'" in why
    assert "is 2.00004, where the claim allows 2'" in why


def test_claims_with_one_key_share_a_row_and_remarks_reach_page_one():
    rows = [verdict("holds", bounded="gap"), verdict("refuted", bounded="gap", measured=3.0)]
    chapters = [
        Chapter([], claims=[Claim("mine", [row], tested=row.verdict, key="k")], remarks=["Mind."])
        for row in rows
    ]
    _, remark, _, table = answer(rows, chapters)
    (finding,) = table.findings
    assert "Mind." in remark.text and (finding.verdict, finding.used[0]) == ("refuted", "150%")
    assert "holds" in str(finding.tested) and "refuted" in str(finding.tested)


def test_sections_open_with_what_was_found(lecture):
    text = page_text(lecture / "report")
    assert "VC dimension In 2 dimensions the VC dimension is exactly 3 for halfspaces" in text
    assert "The margin bound held in 3 of 3 runs. Of 4 runs with a wrong multiplier, 4 were" in text
    assert "margin for chance" not in text  # a mean above its bound never holds
    assert "No hard problem was tried for gd" in text


def test_no_count_of_labelings_is_drawn_above_its_own_bound(lecture):
    data = figure_data(lecture, "capacity-lecture.stump").pivot(
        index="points n", columns="series", values="labelings"
    )
    counts = [name for name in data if not name.startswith("bound")]
    assert len(counts) == 4 and all((data[n] <= data[f"bound for {n}"]).all() for n in counts)


def test_the_files_that_the_page_names_are_linked(lecture):
    folder = (lecture / "report").resolve()
    page = (folder / "report.html").read_text("utf-8")
    links = set(re.findall('<a [^>]*href="([^"#:]+)"', page))
    assert {"report.pdf", "../../results/lecture/capacity.csv"} <= links
    assert all((folder / link).is_file() for link in links)


def test_the_pdf_keeps_to_its_pages(lecture, troubled, tmp_path):
    assert len(pdf_pages(lecture / "report" / "report.pdf")) <= 15
    tables = only(troubled, "svm", "tight")  # nine solvers, tuned, refuted and faulty
    publish(tables, read_provenance(troubled / "results"), [chapter(tables)], tmp_path)
    pages = pdf_pages(tmp_path / "report.pdf")
    assert len(pages) <= 5 and "The rest of this section" in pages[-1]
    assert "the link of the proof that gives away most" in " ".join(pages)
    assert "The proof, link by link" in page_text(tmp_path)


def test_pages_are_numbered_and_the_appendix_has_the_study(troubled):
    pages = pdf_pages(troubled / "report" / "report.pdf")
    assert all(page.endswith(str(number)) for number, page in enumerate(pages, 1))
    assert "- {name: tunable, scale: [0.001, 0.01, 0.1], tune: true}" in " ".join(pages)
    figures = [int(n) for n in re.findall(r"Figure (\d+)\. ", " ".join(pages))]
    shown = re.findall(r"<strong>Figure (S?)(\d+)\.", (troubled / "report/report.html").read_text())
    printed, folded = ([int(n) for s, n in shown if s == series] for series in ("", "S"))
    assert figures == printed == list(range(1, len(printed) + 1))
    assert folded == list(range(1, len(folded) + 1))
    assert len(shown) == len(list(troubled.glob("report/figures/*.svg")))


@pytest.mark.parametrize(
    "remark",
    [
        "It is refuted for boastful.",
        "The radius used hindsight for free.given and free.sorted",
        "The start is already optimal for solved",
        "Gap on solved: gd ends at reference precision",
        "The best value is at the edge of its grid for scale of tunable on svm",
        "fista is skipped on svm: ",
        "The claim of boastful on tight is refuted",
        "ValueError at plugins.py, line",
        "A solver with several settings is shown at the best one for equal cost",
        "the comparison leaves out ogd",
    ],
)
def test_remarks_appear_where_they_apply(troubled, remark):
    assert remark in page_text(troubled / "report")


def test_a_figures_data_is_the_tables(troubled):
    runs = table(troubled, "convergence").query("problem == 'svm' and solver == 'sgd'")
    expected = runs.groupby("steps").gap.agg(["mean", "min", "max"]).reset_index()
    data = figure_data(troubled, "gap-svm")
    assert data.query("series == 'sgd'").iloc[:, 1:].to_numpy() == pytest.approx(
        expected.to_numpy()
    )
    bounds = data.query("series == 'bound for sgd'").iloc[:, 2]
    assert list(bounds) == pytest.approx(list(runs.groupby("steps").bound.first()))


def test_crosses_mark_exactly_the_refuted_horizons(troubled):
    refuted = table(troubled, "verdicts").query("verdict == 'refuted' and not control")
    crosses = figure_data(troubled, "refuted-tight-boastful").query("series == 'refuted'")
    assert [f"tight / boastful / T={t:.0f}" for t in crosses["steps T"]] == list(refuted.subject)


def test_users_text_stays_text_in_every_output(troubled):
    report = troubled / "report"
    figure = report / "figures" / "settings-svm-labelled"
    outputs = {
        "html": page_text(report),
        "pdf title": pdf_pages(report / "report.pdf")[0],
        "figure pdf": pdf_pages(figure.with_suffix(".pdf"))[0],
        "figure svg": html.unescape(figure.with_suffix(".svg").read_text("utf-8")),
        "figure csv": figure.with_suffix(".csv").read_text("utf-8"),
    }
    missing = [
        (name, word) for name, text in outputs.items() for word in HOSTILE if word not in text
    ]
    assert not missing
    assert "target <script>#panic() $x_$ λέξη é" in outputs["html"]
    assert (report / "report.html").read_text("utf-8").count("<script") == 1
    assert "<script>" not in figure.with_suffix(".svg").read_text("utf-8")


def test_a_figures_csv_holds_no_formula():
    chart = Chart(Axis("@x"), Axis("y", names=["+y"]), [Series("=1+1", [-1.0], [0])])
    rows = list(csv.reader(chart.as_csv().splitlines()))
    assert rows == [["series", "'@x", "y", "low", "high"], ["'=1+1", "-1.0", "'+y", "", ""]]


def test_latex_escapes_text_and_sets_numbers():
    text = latex(Table("c", ["a", "b"], [[r"\input{x} 5% $x_$ #1 & ~^<", 1.5e-7]]))
    escaped = r"\textbackslash{}input\{x\} 5\% \$x\_\$ \#1 \& \textasciitilde{}"
    assert escaped + r"\textasciicircum{}\textless{} & $1.5 \times 10^{-7}$ \\" in text


def test_latex_spells_symbols_for_pdflatex_and_leaves_greek_words():
    text = latex(Table("c", ["a"], [["ℓ₁ and α, λέξη é"]]))
    assert r"$\ell$$_1$ and $\alpha$, λέξη é" in text


def only(troubled, *problems):
    """The tables of a study with just these problems."""
    tables = kinds.parse([read_tables(troubled / "results")])
    return Tables(row for row in tables if getattr(row, "problem", None) in problems)


def test_the_same_tables_give_the_same_bytes(troubled, tmp_path):
    tables = only(troubled, "solved")
    for name in "ab":
        publish(tables, read_provenance(troubled / "results"), [chapter(tables)], tmp_path / name)
    first, second = ({p.name: p.read_bytes() for p in (tmp_path / n).rglob("*.*")} for n in "ab")
    assert first == second and "gap-solved.pdf" in first
    text = page_text(tmp_path / "a")
    assert "What failed" not in text and "hindsight" not in text
    assert not re.search(r"\b(nan|None)\b", text)


def test_a_cut_in_the_figures_of_refuted_claims_is_told(troubled, monkeypatch):
    monkeypatch.setattr(verdicts, "MOST_FIGURES", 0)
    tables = only(troubled, "tight")
    section = verdicts.failure_section(tables[VerdictRow], chapter(tables).refutations)
    assert "the first 0 are drawn" in str(section.blocks[0].text)


def test_a_gap_lost_in_rounding_is_not_called_the_tightest(troubled):
    tables = only(troubled, "solved")
    for run in tables[RunRow]:
        run.upper = 1e-15
    found = where(kinds.judge(tables, 1e-9)[VerdictRow], claim="gap bound")
    for row in found:
        row.measured, row.bound, row.vacuous, row.note = 1e-16, 1e-100, False, ""
    assert {(math.isnan(r.ratio), r.remark) for r in found} == {(True, "at reference precision")}


def test_a_study_with_nothing_to_check_still_has_a_report(tmp_path):
    chapters = [each.chapter(Tables()) for each in kinds.modules("report")]
    publish(Tables(), {"name": "empty"}, chapters, tmp_path)
    assert "no claim to check" in pdf_pages(tmp_path / "report.pdf")[0]


def test_results_display_in_a_notebook(troubled):
    results = bb.Results(troubled / "results")
    assert list(results.verdicts.verdict) == list(table(troubled, "verdicts").verdict)
    assert " fail, " in repr(results) and "slack" in dir(results)
    shown = results._repr_html_()
    assert "claims failed" in shown and "<script>" not in shown
    with pytest.raises(bb.InputError, match="results/default"):
        bb.Results(troubled)


def test_a_verdict_says_which_runs_it_is_about(troubled):
    judged = table(troubled, "verdicts").query("curve == 'svm / sgd'").set_index("steps")
    runs = table(troubled, "convergence").query("problem == 'svm' and solver == 'sgd'")
    assert {*judged.problem, *judged.solver} == {"svm", "sgd"}
    assert dict(judged.measured) == pytest.approx(dict(runs.groupby("steps").gap.mean()))
