"""Plugins in whole runs: what they use reruns them, and only their own faults become results."""

import csv
import json
import resource
import shutil

from jobs.project import BOUNDBENCH, TABLES_ONLY, Project, plugin

VERIFY = {"program": (BOUNDBENCH, "verify")}
DESCENT = """\
import json, random
from pathlib import Path
import boundbench as bb
from helper import direction

@bb.solver(bound=lambda c, steps: c.D * c.G / steps**0.5)
def mine(problem, steps, rng):
    with open("calls.log", "a") as log:
        print(steps, random.Random(0).random(), file=log)
    sign = json.loads(Path(__file__).with_name("sign.json").read_text())
    sign *= json.loads(Path({secret!r}).read_text())
    c, w, total = problem.constants, problem.start, 0
    for _ in range(steps):
        total = total + w
        step = sign * c.D / (c.G * steps**0.5)
        w = problem.project(w + step * direction(problem.gradient(w)))
    return total / steps
"""
IDLE = """\
import boundbench as bb

@bb.solver
def idle(problem, steps, rng):
    return problem.start
"""
FAULTY = """\
import ctypes, os
import boundbench as bb

@bb.solver
def segfaults(problem, steps, rng):
    return ctypes.string_at(0) if steps > 4 else problem.start

@bb.solver
def raises(problem, steps, rng):
    return 1 / 0

@bb.objective
def aborts():
    os.abort()

@bb.weak_learner
def leaves(X, y, weights, rng):
    os._exit(0)
"""
GREEDY = """\
import numpy as np
import boundbench as bb

@bb.solver
def greedy(problem, steps, rng):
    np.empty(2**29)  # 4 GiB, never touched
    return problem.start
"""


def study(plugins, solvers, **more):
    return {
        "name": "tiny",
        "plugins": plugins,
        "problems": {"tight": {"instance": "tight"}},
        "convergence": {"solvers": solvers, "steps": [4, 400], "challenge": False},
    } | more


def verdicts(project):
    with (project.results / "verdicts.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def refuted(project):
    return any(
        row["verdict"] == "refuted" and "mine" in row["subject"] for row in verdicts(project)
    )


def test_an_edit_to_what_a_plugin_uses_changes_its_verdict(project, tmp_path):
    (secret := tmp_path / "private-name.json").write_text("1")
    project.write("mine.py", DESCENT.format(secret=str(secret)))
    project.write("idle.py", IDLE)
    project.write("helper.py", "def direction(g): return -g")
    project.write("sign.json", "1")
    for library in ("random", "numpy", "bottleneck"):
        project.write(f"{library}.py", "raise SystemExit('this stood in for a library')")
    project.describe(study(["mine.py", "idle.py"], ["mine", "idle"])).run(*TABLES_ONLY)
    assert not refuted(project)
    first = project.tables()
    text = (project.results / "provenance.json").read_text()
    assert set(json.loads(text)["files"]) == {"mine.py", "idle.py", "helper.py", "sign.json"}
    assert "private-name" not in text and str(tmp_path) not in text

    project = Project(shutil.move(project.folder, tmp_path / "moved"))
    project.write("helper.py", "def direction(g): return +g")
    assert "FAILED helper.py" in project.run("results/tiny", code=3, **VERIFY)
    assert project.jobs_run_by(*TABLES_ONLY) == {"sweep tight.mine", "check inputs", "tables all"}
    assert refuted(project)

    project.write("helper.py", "def direction(g): return -g")
    assert project.jobs_run_by(*TABLES_ONLY) <= {"tables all"}
    assert project.tables() == first
    secret.write_text("-1")
    assert f"FAILED {secret}" in project.run("results/tiny", code=3, **VERIFY)


def test_an_edit_to_one_plugin_file_reruns_only_what_used_it(project):
    project.write("idle.py", IDLE)
    project.write("mine.py", plugin())
    project.describe(study(["mine.py", "idle.py"], ["mine", "idle"])).run(*TABLES_ONLY)
    peeks = "[problem.value(problem.start) for _ in range(3 * steps)]"
    project.write(
        "mine.py", plugin(bound="lambda c, steps: 1").replace("    pause(steps)", f"    {peeks}")
    )
    before, output = project.finished(), project.run()
    again = {name for name, _ in project.finished() - before}
    assert again == {"sweep tight.mine", "check inputs", "tables all", "report all"}
    assert "tight / mine: its 400 steps took 1200 value calls" in output


def test_a_file_that_another_program_finds_by_itself_leaves_no_stale_verdict(project):
    code = DESCENT.replace("Path({secret!r}).read_text()", "SIGN")
    project.write("mine.py", f"import os\nSIGN = os.popen('cat settings/*').read()\n{code}")
    project.write("helper.py", "def direction(g): return -g")
    project.write("sign.json", "1")
    (project.folder / "settings").mkdir()
    project.write("settings/sign", "1")
    output = project.describe(study(["mine.py"], ["mine"])).run()
    assert "through another program cannot be compared" in output and not refuted(project)
    assert project.results.stat().st_mode & 0o077 == 0  # the file may have been private
    assert "another program was not compared" in project.run("results/tiny", **VERIFY)
    project.write("settings/sign", "-1")
    project.run(*TABLES_ONLY)
    assert refuted(project)
    assert project.jobs_run_by(*TABLES_ONLY, "--config", "reuse_untracked=true") == {"tables all"}
    assert refuted(project)
    project.run(program=(BOUNDBENCH, "clean"))
    (kept,) = project.results.glob("jobs/sweep/*")
    assert kept.name in (project.results / "provenance.json").read_text()


def test_a_users_file_among_the_results_is_tracked(finished):
    finished.write("results/tiny/mine.txt", "1")
    finished.write("mine.py", plugin() + "open('results/tiny/mine.txt').read()")
    finished.describe(study(["mine.py"], ["mine"])).run("--until", "check")
    (record,) = finished.results.glob("jobs/check/*/used.json")
    paths = {names[0] for _, names, _ in json.loads(record.read_text()) if "results" in str(names)}
    assert paths == {"run/results/tiny/mine.txt"}


def test_a_plugin_that_kills_its_process_is_named_and_the_rest_finishes(project):
    project.write("faulty.py", FAULTY)
    solvers = [{"name": name, "problems": ["tight"]} for name in ("segfaults", "raises", "gd")]
    described = study(["faulty.py"], solvers, boosting={"b": {"data": "mail", "learner": "leaves"}})
    described["datasets"] = {"mail": {"file": "mail.csv", "target": "label"}}
    described["problems"]["bowl"] = {"objective": "aborts", "radius": 1}
    output = project.describe(described).run(code=3)
    assert "segfaults (at T=400 it crashed with SIGSEGV at faulty.py, line 6)" in output
    assert "bowl (it crashed with SIGABRT at faulty.py, line 14)" in output
    assert "the learner leaves called exit(0) at faulty.py, line 18" in output
    assert any(row["verdict"] == "holds" and "/ gd" in row["subject"] for row in verdicts(project))
    assert "SIGSEGV" in (project.reports / "report.html").read_text(encoding="utf-8")
    (log,) = project.results.glob("logs/sweep/tight.raises.*")
    assert log.read_text().count("return 1 / 0") == 1
    assert f"traceback: {log.relative_to(project.folder)}" in output
    assert not list(project.results.rglob(".partial.*"))


def test_a_job_that_ran_out_of_memory_works_with_more(project):
    def little_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))

    project.write("greedy.py", GREEDY)
    project.describe(study(["greedy.py"], ["greedy"]))
    output = project.run(*TABLES_ONLY, code=1, preexec_fn=little_memory)
    assert "MemoryError at greedy.py, line 6" in output
    assert not list(project.results.glob("jobs/sweep/*"))
    project.run(*TABLES_ONLY)
    assert not any(row["fault"] == "True" for row in verdicts(project))
