"""Finished work and users' files are kept."""

import errno
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jobs.files import contents, put
from jobs.project import BOUNDBENCH, CHECKOUT, TABLES_ONLY, Project

from boundbench.errors import InputError
from boundbench.jobs.clean import clean
from boundbench.jobs.ownership import check_owner, claim, unused_name
from boundbench.jobs.planner import make_plan
from boundbench.jobs.published import Marker, publishing
from boundbench.jobs.verify import verify_results
from boundbench.study.load import load_study

FORMAT_1 = Path(__file__).with_name("stored") / "format-1"


def plan_of(file):
    return make_plan(load_study(file))


def test_init_gives_each_study_a_name_of_its_own(project):
    files = ["a.yaml", "b.yaml"]
    for file in files:
        project.run("init", file, "--data", "mail.csv", "--target", "-1", program=(BOUNDBENCH,))
    assert [load_study(project.folder / file).study.name for file in files] == ["mail", "mail-2"]


def test_a_name_is_taken_by_results_and_by_studies_nearby(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(Path("results/mail/x"))
    put(Path("one/study.yaml"), "name: MAIL-2")
    put(Path("mail-3.yml"), "seed: 1")
    put(Path("broken.yaml"), "[")
    assert unused_name("mail", Path("two/study.yaml")) == "mail-4"
    assert unused_name("wine", Path("study.yaml")) == "wine"


def test_another_study_of_the_same_name_is_refused(finished):
    before = contents(finished.results)
    shutil.copy(finished.folder / "study.yaml", finished.folder / "b.yaml")
    (line,) = finished.run("b.yaml", code=2).splitlines()
    assert "results/tiny belongs to the study study.yaml; give b.yaml another `name`" in line
    assert "belongs to" in finished.run("clean", "b.yaml", code=2, program=(BOUNDBENCH,))
    assert contents(finished.results) == before


def test_a_renamed_study_keeps_its_folder(finished, monkeypatch):
    monkeypatch.chdir(finished.folder)
    put(Path("other.yaml"), Path("study.yaml").read_text() + "seed: 1\n")
    Path("study.yaml").rename("renamed.yaml")
    with pytest.raises(InputError, match=r"belongs to the study renamed\.yaml"):
        check_owner(plan_of("other.yaml"))
    claim(plan_of("renamed.yaml")).release()
    assert Marker.read(finished.results).study == "../../renamed.yaml"


def test_a_copy_carries_on_once_the_study_has_another_name(finished, monkeypatch):
    monkeypatch.chdir(finished.folder)
    text = Path("study.yaml").read_text()
    put(Path("study.yaml"), text.replace("name: tiny", "name: second"))
    with pytest.raises(InputError, match="belongs to"):
        check_owner(plan_of(put(Path("first.yaml"), text + "seed: 1\n")))
    claim(plan_of(put(Path("first.yaml"), text))).release()
    assert Marker.read(finished.results).study == "../../first.yaml"


def test_the_default_study_is_the_same_in_every_installation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for part in ("config", "workflow"):
        shutil.copytree(CHECKOUT / part, tmp_path / "installed" / part)
    claim(plan_of(CHECKOUT / "config" / "config.yaml")).release()
    claim(plan_of("installed/config/config.yaml")).release()
    with pytest.raises(InputError, match="belongs to"):
        check_owner(plan_of(shutil.copy("installed/config/config.yaml", "mine.yaml")))


def test_a_format_1_folder_is_run_again_by_its_own_study_alone(tmp_path):
    project = Project(shutil.copytree(FORMAT_1, tmp_path / "old"))
    results = project.folder / "results" / "kept"
    jobs = contents(results / "jobs")
    project.write("other.yaml", (project.folder / "study.yaml").read_text() + "seed: 1\n")
    assert "belongs to the study study.yaml" in project.run("other.yaml", code=2)
    project.run(*TABLES_ONLY)
    assert jobs.items() <= contents(results / "jobs").items()
    assert "Deleted 7 of" in project.run("clean", program=(BOUNDBENCH,))
    assert not any(path.exists() for path in jobs)
    assert str(verify_results(results)).startswith("Verified 4 certificates")


def test_a_quick_run_keeps_all_work_and_clean_deletes_only_old_jobs(finished, monkeypatch):
    monkeypatch.chdir(finished.folder)
    results, tables = finished.results, finished.tables()
    (sweep,) = results.glob("jobs/sweep/svm.ogd.*")
    backup = shutil.copytree(sweep, sweep.with_name(f"backup.{sweep.name}"))
    names = ["logs/notes", "logs/sweep/my.log", "logs/sweep/old/a", "jobs/notes", "jobs/my/own/a"]
    names += ["jobs/tables/notes/a", "jobs/sweep/notes", ".partial.mine/a", "notes.csv"]
    mine = [put(results / name) for name in names] + [put(finished.reports / "figures/my.svg")]

    finished.run("--config", "convergence={solvers: [gd]}")
    assert b"ogd" not in finished.tables()["convergence.csv"]
    assert finished.jobs_run_by(*TABLES_ONLY) == {"tables all"}
    assert finished.tables() == tables | {"notes.csv": b"mine"}

    study = Path("study.yaml")
    study.write_text(study.read_text().replace("  - ogd\n", ""))
    mine.append(put(sweep / "notes"))
    before = contents(results)
    assert f"Would delete {sweep.relative_to(finished.folder)}" in clean(study, dry_run=True)
    assert contents(results) == before
    said = clean(study)
    assert "but kept" in said and "run it before you verify" in said
    assert [path.name for path in sweep.iterdir()] == ["notes"]
    assert not list(results.glob("logs/sweep/svm.ogd*"))
    assert list(results.glob("jobs/sweep/svm.gd.*/result.json"))
    assert (backup / "result.json").exists()
    assert all(path.read_text() == "mine" for path in mine)
    assert clean(study).startswith("Nothing to delete")


def test_a_file_system_without_locks_still_admits_one_run(project, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.chdir(project.folder)
    monkeypatch.setattr("fcntl.flock", refuse)
    held = claim(project.plan())
    with pytest.raises(InputError, match=r"already running.*delete results/tiny/jobs/running"):
        clean(Path("study.yaml"))
    held.release()
    killed = "import filelock, os, sys\n(l := filelock.SoftFileLock(sys.argv[1])).acquire()\n"
    subprocess.run([sys.executable, "-c", killed + "os._exit(0)", held.lock_file], check=True)
    assert Path(held.lock_file).exists()
    assert clean(Path("study.yaml")).startswith("Nothing to delete")


def test_clean_with_no_results_writes_none(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    assert clean(Path("study.yaml")).startswith("Nothing to delete")
    assert not project.results.exists()


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("results/tiny/convergence.csv", "convergence.csv"),
        ("reports/tiny/report.html/inside", "report.html"),
        ("results/tiny/logs", "logs"),
        ("results/tiny/logs/verdicts.log/inside", "verdicts.log"),
        ("results/tiny/jobs/sweep", "jobs/sweep"),
        ("results/tiny/jobs/lock", "jobs/lock"),
    ],
)
def test_a_users_file_in_the_way_stops_the_run_before_any_job(project, monkeypatch, name, named):
    monkeypatch.chdir(project.folder)
    claim(project.plan()).release()  # as a first run does that is stopped at once
    mine = put(project.folder / name)
    (line,) = project.run(code=2).splitlines()
    assert f"{named} is in the way" in line
    assert mine.read_text() == "mine"
    assert not project.finished()


@pytest.mark.parametrize("name", ["tuning.csv", "tuning.csv/inside", "figures", "figures/gap.svg"])
def test_nothing_is_published_over_a_users_file(tmp_path, name):
    with publishing("first", tmp_path) as draft:
        put(draft / "old.csv", "ours")
    put(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="in the way"), publishing("second", tmp_path) as draft:
        put(draft / "tuning.csv", "ours")
        put(draft / "figures" / "gap.svg", "ours")
    assert contents(tmp_path) == before


def test_a_users_table_is_named_and_costs_no_work(finished):
    mine = put(finished.results / "tuning.csv")
    words = ["--config", "convergence={solvers: [gd], step_scales: [1, 2], tune: true}"]
    tables = finished.tables()
    assert "results/tiny/tuning.csv is in the way" in finished.run(*words, code=2)
    assert finished.tables() == tables
    assert not verify_results(finished.results).faults
    assert mine.rename(finished.folder / "tuning.csv").read_text() == "mine"
    assert finished.jobs_run_by(*words, *TABLES_ONLY) == {"tables all"}


def test_an_output_that_is_no_longer_written_goes_unless_it_was_edited(tmp_path):
    with publishing("first", tmp_path) as draft:
        for name in ("old.csv", "edited.csv"):
            put(draft / name, "ours")
    put(tmp_path / "edited.csv")
    with publishing("second", tmp_path) as draft:
        put(draft / "new.csv", "ours")
    assert sorted(path.name for path in tmp_path.glob("*.csv")) == ["edited.csv", "new.csv"]


def test_a_job_is_not_redone_over_a_users_file(finished):
    (sweep,) = finished.results.glob("jobs/sweep/svm.gd.*")
    mine = put(sweep / "notes")
    assert "notes is in the way" in finished.run("--forcerun", "sweep", code=2)
    assert mine.exists() and (sweep / "result.json").exists()
