import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from jobs.project import Project, tiny_study
from threadpoolctl import threadpool_limits

# No deadline: the first example of a test may have to compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """Each core has a worker, and BLAS threads that wait for one can be ten times as slow."""
    import scipy.linalg  # noqa: F401 - SciPy brings a BLAS of its own

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data files, which are not part of the project."""
    folder = os.environ.get("BOUNDBENCH_TEST_DATA")
    if not folder:
        pytest.skip("set BOUNDBENCH_TEST_DATA to the folder of public data files")
    return Path(folder)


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
