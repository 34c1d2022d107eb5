"""A study through a real Slurm. `make test-cluster` starts one and runs this file."""

import subprocess

from workflow.project import Project, plugin, tiny_study, wait_for

QUICK = (
    *("--slurm-status-command", "squeue"),  # there is no accounting database
    *("--slurm-init-seconds-before-status-checks", "2"),
    *("--seconds-between-status-checks", "2"),
)
HOLD_ONE_JOB = """\
if "SLURM_JOB_ID" in os.environ and steps == 500_000 and not os.path.exists("held"):
        pathlib.Path("held").write_text(os.environ["SLURM_JOB_ID"])
        time.sleep(600)"""


def submitted():
    """By job id: the rule and wildcards, the state, the megabytes and the time limit."""
    fields = ["squeue", "--noheader", "--states", "all", "--format", "%i|%k|%T|%m|%l"]
    lines = subprocess.check_output(fields, text=True).splitlines()
    return {line.split("|")[0]: line.split("|")[1:] for line in lines}


def test_a_cancelled_job_is_retried_and_the_tables_equal_a_local_runs(tmp_path):
    solvers = ["gd", "sgd", {"name": "mine", "steps": [500_000], "repeats": 20}]
    study = tiny_study(
        plugins=["mine.py"],
        convergence={"solvers": solvers, "steps": [16, 64], "repeats": 3},
        boosting={"stumps": {"data": "mail", "algorithm": "adaboost", "rounds": 5}},
    )
    local, cluster = Project(tmp_path / "local"), Project(tmp_path / "cluster")
    for project in (local, cluster):
        project.write("mine.py", plugin(HOLD_ONE_JOB, oracle="sample"))
        project.describe(study)
    local.run()
    assert not submitted()

    process = cluster.start("--profile", "slurm", *QUICK)
    held = cluster.folder / "held"
    wait_for(lambda: held.exists() and held.read_text(), process)
    subprocess.run(["scancel", held.read_text()], check=True)
    output = process.communicate(timeout=900)[0]

    assert process.returncode == 0, output
    assert cluster.tables() == local.tables()
    assert (cluster.reports / "report.pdf").exists()
    jobs = submitted()
    name, state, memory, limit = jobs.pop(held.read_text())
    ((_, state_again, memory_again, limit_again),) = [j for j in jobs.values() if j[0] == name]
    assert (state, state_again) == ("CANCELLED", "COMPLETED")
    assert int(memory_again.rstrip("M")) == 2 * int(memory.rstrip("M"))
    assert int(limit_again.split(":")[0]) == 2 * int(limit.split(":")[0])
    planned = cluster.plan().jobs.values()
    assert sum(job.name.startswith("svm.mine.") for job in planned) > 1, "sharded"
    assert len(jobs) < len(planned), "grouped"
