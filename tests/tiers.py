"""A plugin that divides the tests in two: those marked `jvm`, and the quick ones.

A test is marked `jvm` by hand, by the marker `hadoop`, or by using the fixture `java`, however indirectly.
Every other test runs with an empty cache, a proxy that refuses, and a JDK whose programs fail the test. So
it cannot come to need Java or a download unnoticed, even through a child process. `make quick` runs those of
them that are not marked `slow`.
"""

import os
import shlex
import shutil
import socket
import tempfile
from pathlib import Path

import certifi
import pytest

from tests.jvms import GUARDED, NOT_QUICK

_PROGRAMS = ("java", "javac", "jar", "jcmd", "jlink", "jmap", "jstat", "keytool", "mvn", "micromamba")


class Guard:
    def __init__(self, folder, refusing_port):
        self._calls, programs = folder / "calls", folder / "bin"
        self._calls.touch()
        programs.mkdir()
        calls = shlex.quote(str(self._calls))
        for name in _PROGRAMS:
            (programs / name).write_text(f"#!/bin/sh\necho {name} >>{calls}\nexit 1\n")
            (programs / name).chmod(0o755)
        # One authority will do, and loading them all would cost each HTTP client 30 ms.
        authorities = Path(certifi.where()).read_text()
        (folder / "ca.pem").write_text("".join(authorities.partition("-----END CERTIFICATE-----\n")[:2]))
        proxy = f"http://127.0.0.1:{refusing_port}"
        web = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1,localhost,::1"}
        self.environment = {
            GUARDED: "1",
            "JAVA_HOME": str(folder),
            "PATH": os.pathsep.join([str(programs), os.environ["PATH"]]),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "SSL_CERT_FILE": str(folder / "ca.pem"),
            **web,
            **{name.upper(): value for name, value in web.items()},
        }

    def take_calls(self):
        """The programs that were run since this was last asked."""
        if called := self._calls.read_text().split():
            self._calls.write_text("")
        return sorted(set(called))


_GUARD = pytest.StashKey[Guard]()


@pytest.fixture(scope="session")
def java():
    """For each fixture that starts a JVM. It takes the fixture's tests out of the quick ones."""


@pytest.fixture(scope="session")
def maven(java):
    """The same, for a fixture that runs Hadoop or Spark."""


def pytest_configure(config):
    config.addinivalue_line("markers", "jvm: starts a JVM or needs a download, so `make quick` leaves it out")
    config.addinivalue_line("markers", "hadoop: runs real Hadoop jobs")
    folder, held = tempfile.TemporaryDirectory(prefix="hmtop-no-java-"), socket.socket()
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(held.close)
    held.bind(("127.0.0.1", 0))
    config.stash[_GUARD] = Guard(Path(folder.name), held.getsockname()[1])


def pytest_itemcollected(item):
    if "java" in item.fixturenames or item.get_closest_marker("hadoop"):
        item.add_marker("jvm")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("jvm") and not shutil.which("javac"):
        pytest.skip("there is no JDK on PATH: apt install default-jdk-headless")
    if ("maven" in item.fixturenames or item.get_closest_marker("hadoop")) and not shutil.which("mvn"):
        pytest.skip("Maven, which fetches Hadoop and Spark, is not on PATH: apt install maven")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Around the whole of a test, so that it holds for the fixtures that several share."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("jvm"):
            for name, value in item.config.stash[_GUARD].environment.items():
                patch.setenv(name, value)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if called := item.config.stash[_GUARD].take_calls():
        report.outcome, report.longrepr = "failed", f"A quick test ran {', '.join(called)}. {NOT_QUICK}"
    return report
