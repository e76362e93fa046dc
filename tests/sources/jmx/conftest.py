import pytest

from hmtop.sources.jmx import link
from hmtop.sources.jmx.bridge import LOOPBACK, Bridges, TrustDomain


@pytest.fixture(scope="session")
def bridges(java):
    """With a child that stays, since starting one is most of a test's time."""
    shared = Bridges()
    with shared.using(TrustDomain(LOOPBACK, None), None):
        yield shared
    shared.close()


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """On a loaded machine a healthy JVM can be as slow as a hung one."""
    monkeypatch.setattr(link, "READ_TIMEOUT", 60.0)
