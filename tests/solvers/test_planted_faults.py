"""Plant a fault in a copy of the source, run the tight instances, and see the fault caught."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from boundbench.hashing import PACKAGE

STUDY = """
import json, pathlib, sys
from boundbench.experiments import kinds
from boundbench.experiments.convergence import measure as convergence
from boundbench.experiments.convergence import problem
from boundbench.results.records import Tables
from boundbench.results.verdicts import VerdictRow
from boundbench.experiments.convergence.problem_spec import ProblemSpec
from boundbench.experiments.convergence.spec import ConvergenceSpec, expand

section = ConvergenceSpec(solvers=sys.argv[1:], steps=[10_000])
cells, sweeps = expand({"worst": ProblemSpec(instance="tight")}, section)
here = pathlib.Path()
row = problem.measure("worst", cells["worst"], None, 0, here)[0]
alarms = [
    f"{verdict.verdict}: {verdict.claim} for {verdict.subject} ({verdict.note})"
    for sweep in sweeps
    for rows in [convergence.measure(sweep, cells["worst"], None, 0, row, here, here)]
    for verdict in kinds.judge(Tables(rows), 1e-9)[VerdictRow]
    if verdict.alarming
]
print(json.dumps(alarms))
"""

FIXED = "c.D / (c.G * math.sqrt(now.steps))"
FAULTS = {
    "a step 10% too long": (
        "gd",
        "solvers/methods/gd.py",
        FIXED,
        f"1.1 * {FIXED}",
        "refuted: gap bound",
    ),
    "a step 10% too short": (
        "gd",
        "solvers/methods/gd.py",
        FIXED,
        f"0.9 * {FIXED}",
        "refuted: gap",
    ),
    "projection by x/‖x‖²": (
        "gd",
        "problems/domains.py",
        "self.radius / math.sqrt(squared_norm) if",
        "self.radius**2 / squared_norm if",
        "nearest",
    ),
    "the last iterate for the average": (
        "gd",
        "solvers/descent/ledger.py",
        "else self.average",
        "else self.last",
        "the output is not the mean",
    ),
    "an average off by one": (
        "gd",
        "solvers/descent/driver.py",
        "total / weight if",
        "(total + last) / (weight + 1) if",
        "the output is not the mean",
    ),
    "G understated": (
        "sgd",
        "problems/mean_loss.py",
        "G, sigma = steepest",
        "G, sigma = 0.9 * steepest",
        "> G = 0.9",
    ),
    "a biased oracle": (
        "sgd",
        "problems/mean_loss.py",
        "if not self.weighted:\n            return rng",
        "if True:\n            return rng",
        "refuted: expected gap bound",
    ),
    "updating before paying": (
        "ogd",
        "solvers/descent/loop.py",
        "prediction, step, weight)\n",
        "prediction, step, weight); tallies[PAID] += source.query(iterate, turn)[0] - loss\n",
        "did not pay the loss at the point that it played",
    ),
}


def alarms(folder, *solvers):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", STUDY, *solvers]
    output = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True
    )
    return json.loads(output.stdout)


def test_the_source_as_it_is_raises_no_alarm(tmp_path):
    assert alarms(tmp_path, "gd", "ogd", "sgd") == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault, tmp_path):
    solver, file, right, wrong, expected = FAULTS[fault]
    alarms(tmp_path, solver)  # the copy then has compiled kernels, which it must not trust
    path = shutil.copytree(PACKAGE, tmp_path / "boundbench") / file
    source = path.read_text()
    assert source.count(right) == 1
    path.write_text(source.replace(right, wrong))
    assert expected in " ".join(alarms(tmp_path, solver))
