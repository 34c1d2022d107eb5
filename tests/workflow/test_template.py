"""Local jobs run in copies of one prepared process, and behave as processes of their own."""

import json
import sys

import psutil
import pytest
from workflow.project import TABLES_ONLY, plugin, tiny_study, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a template")

WITNESS = """\
import json, sys, numpy
seen = {"main": sys.modules["__main__"].__spec__.name, "draw": numpy.random.random()}
unclosed = open(f"seen-{os.getpid()}.json", "w")
unclosed.write(json.dumps(seen))
print("a plugin's words")
"""
HOLD = """pathlib.Path("pid.new").write_text(str(os.getpid())); os.rename("pid.new", "pid")
    while not os.path.exists("go"): time.sleep(0.01)"""


@pytest.fixture
def study(project):
    convergence = {"solvers": ["mine", "sgd"], "steps": [16, 64], "repeats": 3}
    project.describe(tiny_study(plugins=["mine.py"], convergence=convergence))


@pytest.fixture
def held(project, study):
    """A run, its job that waits for a file named `go`, and all its processes."""
    project.write("mine.py", plugin(HOLD))
    run = project.start("--cores", "1", *TABLES_ONLY)
    wait_for((project.folder / "pid").exists, run)
    job = psutil.Process(int((project.folder / "pid").read_text()))
    family = psutil.Process(run.pid).children(recursive=True)
    yield run, job, family
    project.write("go", "")
    run.communicate()


def ends(*processes):
    """In a container an orphan may stay a zombie, which counts as ended."""
    for _ in range(300):
        _, alive = psutil.wait_procs(processes, timeout=0.1)
        if all(process.status() == psutil.STATUS_ZOMBIE for process in alive):
            return True
    return False


def test_a_copy_has_its_own_log_random_numbers_and_exit(project, study):
    project.write("mine.py", plugin() + WITNESS)
    project.run(*TABLES_ONLY)
    seen = [json.loads(path.read_text()) for path in project.folder.glob("seen-*.json")]
    assert {each["main"] for each in seen} == {"boundbench.jobs.template"}
    assert len({each["draw"] for each in seen}) == 3  # the check, and sweeps on svm and tight
    (log,) = project.results.glob("logs/sweep/svm.mine.*")
    assert log.read_text() == "a plugin's words\n"


def test_a_job_ends_with_the_command_that_snakemake_started(held):
    run, job, family = held
    (command,) = [p for p in family if p.cmdline()[1:4] == ["-P", "-m", "boundbench.jobs"]]
    command.kill()
    assert ends(job)
    assert run.wait() == 1


def test_the_template_ends_with_a_killed_run(held):
    run, job, _ = held
    template = job.parent()
    run.kill()
    assert ends(template)


def test_without_the_template_jobs_go_on_to_the_same_tables(project, held):
    run, job, family = held
    job.parent().kill()
    project.write("go", "")
    assert run.wait() == 0
    assert ends(*family)
    tables = project.tables()
    (project.folder / "results").rename(project.folder / "first")
    project.run(*TABLES_ONLY)
    assert project.tables() == tables
