"""Fixtures for tests that talk to web services."""

import socket

import pytest

from tests.servers import Servers


@pytest.fixture(autouse=True)
def no_site_files(monkeypatch):
    for name in ("HADOOP_CONF_DIR", "YARN_CONF_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def servers():
    with Servers() as started:
        yield started


@pytest.fixture
def dead_url():
    """A port of ours that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
