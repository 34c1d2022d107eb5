"""A whole study, from the command to the report, beside benchopt. Both get 2 cores."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.peers import LOSSES, sgd_horizons
from benchmarks.problems import SETTINGS, dense
from benchmarks.timing import Measurement, race

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def command(folder, *words):
    """Both sides may keep bytecode, as an installed package does."""
    words = "env", "-u", "PYTHONDONTWRITEBYTECODE", f"PYTHONPATH={ROOT}", *words
    subprocess.run(words, cwd=folder, check=True, capture_output=True)


def ours(folder):
    for stale in ("results", "reports", ".snakemake"):
        shutil.rmtree(folder / stale, ignore_errors=True)
    command(folder, BIN / "boundbench", "run", "study.yaml", "--cores", "2")


def theirs(folder):
    shutil.rmtree(folder / "benchopt", ignore_errors=True)
    shutil.copytree(ROOT / "benchmarks/benchopt_study", folder / "benchopt")
    options = "--n-jobs 2 --max-runs 7 --no-timeout --no-cache --no-display --output runs"
    command(folder, BIN / "benchopt", "run", "benchopt", *options.split())


def compare(rows, features):
    solvers = [
        {"name": "gd", "steps": [32 * 2**k for k in range(8)]},
        {"name": "sgd", "steps": sgd_horizons(rows)},
    ]
    study = {
        "name": "race",
        "datasets": {"rows": {"file": "rows.npz"}},
        "problems": {loss: {"data": "rows", "loss": loss} | SETTINGS for loss in LOSSES},
        "convergence": {"solvers": solvers, "repeats": 20},
    }
    with tempfile.TemporaryDirectory() as name:
        folder, (X, y) = Path(name), dense(rows, features)
        np.savez(folder / "rows.npz", X=X, y=y)
        (folder / "study.yaml").write_text(yaml.safe_dump(study))
        a, b = race(partial(ours, folder), partial(theirs, folder))
        our_runs = pd.read_csv(folder / "results/race/convergence.csv")
        their_runs = pd.read_parquet(folder / "benchopt/outputs/runs.parquet")
    assert len(their_runs) == len(our_runs) + len(LOSSES)  # and one CVXPY solve for each loss
    best = our_runs.groupby("problem").value.min(), their_runs.groupby("p_obj_loss").objective_value
    assert np.allclose(best[0], best[1].min(), atol=0.02)
    return Measurement(f"A whole study, {rows:,} × {features}", a, "benchopt", b, 3)


def measure():
    yield compare(10_000, 50)
    yield compare(2_000, 10)
    yield compare(8_000, 33)
