import shutil

import pytest
from workflow.project import Project, tiny_study


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a folder").describe(tiny_study())


@pytest.fixture(scope="session")
def finished_once(tmp_path_factory):
    study = tiny_study(boosting={"stumps": {"data": "mail", "rounds": 5}})
    study["convergence"]["solvers"] = ["gd", "ogd"]
    project = Project(tmp_path_factory.mktemp("once") / "a folder").describe(study)
    return project, study, project.run()


@pytest.fixture
def finished(finished_once, tmp_path):
    """A copy of a finished study, without Snakemake's records."""
    without = shutil.ignore_patterns(".snakemake")
    return Project(shutil.copytree(finished_once[0].folder, tmp_path / "copy", ignore=without))
