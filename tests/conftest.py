import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data files, which are not part of the project."""
    folder = os.environ.get("BOUNDBENCH_TEST_DATA")
    if not folder:
        pytest.skip("set BOUNDBENCH_TEST_DATA to the folder of public data files")
    return Path(folder)
