import pytest

from benchmarks.cluster.isolation import is_isolated


def pytest_runtest_setup(item):
    if item.path.name.startswith("on_") and not is_isolated():
        pytest.fail("this starts Ray: run it through test_isolated.py")
