"""A real YARN cluster that the whole test session shares."""

import pytest

from hmtop.demo.cluster import running_cluster


@pytest.fixture(scope="session")
def cluster(maven):
    """A test's jobs run on after it, so wait for them or keep them short."""
    with running_cluster() as running:
        yield running
