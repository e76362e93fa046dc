"""A real YARN cluster that the whole test session shares."""

import pytest

from hmtop.demo.build import missing_tools
from hmtop.demo.cluster import running_cluster


@pytest.fixture(scope="session")
def cluster():
    """A test's jobs run on after it, so wait for them or keep them short."""
    if missing := missing_tools():
        pytest.skip(f"real Hadoop needs {' and '.join(missing)}")
    with running_cluster() as running:
        yield running
