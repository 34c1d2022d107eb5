"""Challenges in a study: their jobs, verdicts, files and pictures."""

import csv
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from jobs.project import BOUNDBENCH, tiny_study

import boundbench as bb
from boundbench.experiments.challenge import judge, measure, records, report
from boundbench.experiments.challenge.sketch import sketch
from boundbench.experiments.challenge.spec import ChallengeSpec
from boundbench.results.findings import Findings
from boundbench.results.records import Tables, where
from boundbench.study.study import Study

VERIFY = {"program": (BOUNDBENCH, "verify")}
PLUGINS = """\
import ctypes
import boundbench as bb

@bb.solver(bound=lambda c, steps: c.L * c.R**2 / (8 * steps), assumes=["smooth"])
def boasts(problem, steps, rng):
    w = problem.start
    for _ in range(steps):
        w = problem.project(w - problem.gradient(w) / problem.constants.L)
    return w

@bb.solver(bound=lambda c, steps: c.D * c.G)
def crashes(problem, steps, rng):
    return problem.start if len(problem.start) == 2 else ctypes.string_at(0)

@bb.solver
def silent(problem, steps, rng):
    return problem.start + 0 / problem.constants.mu if len(problem.start) != 2 else problem.start
"""


def wanted(**section):
    study = Study(**tiny_study(convergence=section, plugins=["mine.py"]))
    return [tuple(spec.model_dump().values()) for spec in study.challenges()]


def test_plugins_are_challenged_unless_the_study_says_otherwise():
    assert wanted(solvers=["gd", "mine"]) == [("mine", {}, 1, False)]
    assert wanted(solvers=["gd", "mine"], challenge=False) == []
    assert wanted(solvers=["sgd", {"name": "mine", "challenge": "false"}], challenge="0.5") == [
        ("sgd", {}, 0.5, False)
    ]
    assert wanted(solvers=[{"name": "mine", "h": [1, 2]}]) == [
        ("mine", {"h": h}, 1, False) for h in (1, 2)
    ]
    assert wanted(solvers=["gd"], challenge=True, controls=True) == [
        ("gd", {}, 1, False),
        ("gd", {}, 1, True),
    ]


def challenged(folder, solver, **keys):
    spec = ChallengeSpec(solver=solver, params={}, effort=0.02, **keys)
    folder.mkdir(exist_ok=True)
    rows = measure.measure(spec, 0, 1e-9, folder)
    return SimpleNamespace(
        name=solver,
        spec={"challenge": spec.model_dump()},
        folder=folder,
        plugins=[],
        rows=rows,
        tables=lambda: Tables.parse([Tables(rows).stored()]),
        check_files=lambda: None,
        load_plugins=lambda: None,
    )


def faults(task):
    findings = Findings()
    judge.recheck(task, findings)
    assert findings.certificates or findings.faults
    return " ".join(findings.faults)


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecture")
    return challenged(folder / "mean", "gd"), challenged(folder / "last", "gd", control=True)


def test_the_mean_meets_its_bound_exactly_and_the_last_iterate_breaks_it(lecture):
    tables = Tables(row for task in lecture for row in task.rows)
    verdicts = list(judge.judge(tables, 1e-9))
    assert not any(verdict.alarming for verdict in verdicts)
    assert [v.standing for v in verdicts if v.control] == ["control caught"]
    proved = [v for v in verdicts if v.evidence == "worst_case" and not v.control]
    assert {v.steps for v in proved if v.ratio == pytest.approx(1, abs=1e-4)} >= {2, 5, 10}
    last = {
        row.steps: row.lower / row.bound
        for row in where(
            tables[records.WorstCaseRow], control=True, function_class="Lipschitz, constrained"
        )
    }
    assert last[10] == pytest.approx(1.681, abs=1e-3)
    chapter = report.chapter(Tables([*tables, *verdicts]))
    assert "hard problems, T ≤ " in chapter.claims[0].tested
    assert not faults(lecture[0]) and not faults(lecture[1])


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        (records.ChallengeRow, "G"),
        *((records.ChallengeRun, column) for column in ("value", "upper", "bound")),
        *((records.WorstCaseRow, column) for column in ("upper", "lower", "bound", "D")),
    ],
)
def test_verify_finds_a_number_that_the_files_do_not_give(lecture, kind, column):
    task = lecture[1]
    first = next(row for row in task.rows if isinstance(row, kind))
    forged = replace(first, **{column: 0.99 * getattr(first, column) - 1e-6})
    rows = [forged if row is first else row for row in task.rows]
    assert f"{column} is " in faults(
        SimpleNamespace(**vars(task) | {"tables": lambda: Tables(rows)})
    )


@pytest.mark.parametrize("oracle", ["sample", "stream"])
def test_random_and_online_counterexamples_are_stored_too(oracle, tmp_path):
    claim = "expectation" if oracle == "sample" else "always"

    @bb.step_rule(bound=lambda c, steps: c.D * c.G / (9 * steps), oracle=oracle, claim=claim)
    def hasty(c, now):
        return c.D / (c.G * now.t**0.5)

    task = challenged(tmp_path, "hasty")
    (verdict,) = judge.judge(task.tables(), 1e-9)
    assert (verdict.verdict, verdict.false_alarm) == ("refuted", 1e-9 * (oracle == "sample"))
    assert not faults(task)
    assert len(report.chapter(Tables([*task.rows, verdict])).refutations) == 2


def test_the_sketch_shows_the_real_iterates_on_the_real_objective():
    worst = bb.worst_case("gd_smooth", 4, L=1, D=np.inf)
    parts = sketch(worst.run, bb.certify(worst.problem).point)
    assert np.abs(parts["iterates"][:, 0]) == pytest.approx(1 - np.arange(4) / 9, abs=1e-4)
    assert parts["output"][0, 1] == pytest.approx(1 / 18, rel=1e-4)
    assert "iterates" in bb.plot(worst).svg()


def test_levels_are_drawn_in_the_plane():
    problem = bb.Problem(objective=bb.Quadratic(np.diag([1.0, 4.0])), radius=2, start=[1, 1])
    parts = sketch(bb.solve(problem, "gd_smooth", 3), np.zeros(2))
    assert [problem.value(w) for w in parts["level 0"]] == pytest.approx([0.25] * 193, rel=0.01)
    assert np.linalg.norm(parts["wall 0"], axis=1) == pytest.approx(2)


def test_a_study_refutes_stores_and_verifies(project):
    project.write("mine.py", PLUGINS)
    study = tiny_study(plugins=["mine.py"])
    study["problems"]["svm"]["loss"] = "logistic"
    study["convergence"]["solvers"] = ["boasts", "crashes", "silent"]
    output = project.describe(study).run(code=3)
    assert "challenge / crashes (it crashed with SIGSEGV at mine.py, line 13)" in output
    with (project.results / "verdicts.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["evidence"] for row in rows if row["problem"]} == {"instance"}
    alarms = {row["solver"]: row["verdict"] for row in rows if row["experiment"] == "challenge"}
    assert alarms == {"boasts": "refuted", "crashes": "premise_failed"}
    page = (project.reports / "report.html").read_text(encoding="utf-8")
    first = page.split('class="summary"')[1].split("<section")[0]
    assert "The counterexample for" in page and "<code>L * R**2 / (8 * T)</code>" in first
    assert "so the claim is false" in first and "from the start to an optimum" in first
    (file,) = project.results.glob("jobs/challenge/boasts.*/hardest.npz")
    assert bb.load_problem(file).dimension == 1

    assert "add --run-plugins" in project.run("results/tiny", **VERIFY)
    assert "note" not in project.run("results/tiny", "--run-plugins", **VERIFY)
