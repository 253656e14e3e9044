import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def executor():
    from hardcase.judge.local import LocalExecutor

    with LocalExecutor(jobs=2) as pool:
        yield pool


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which are not part of the project."""
    path = Path(os.environ.get("HARDCASE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("no public data: set HARDCASE_DATA")
    return path


@pytest.fixture(scope="session")
def hardcase():
    """Runs the real command."""

    def run(*args, timeout=300, **options):
        command = [sys.executable, "-m", "hardcase", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)

    return run
