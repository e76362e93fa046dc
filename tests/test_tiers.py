"""tests/tiers.py, in a run of its own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = """
import os, subprocess, sys, threading, urllib.request
from http.server import HTTPServer, SimpleHTTPRequestHandler
import pytest
from hmtop import paths
from tests.jvms import java_home

def get_from_our_server(address):
    with HTTPServer((address, 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            urllib.request.build_opener().open(f"http://{address}:{server.server_port}").close()
        finally:
            server.shutdown()

@pytest.fixture(scope="module")
def careless():
    subprocess.run([os.environ["JAVA_HOME"] + "/bin/javac"])

@pytest.fixture
def careful(java):
    pass

def test_a_grandchild_runs_java():
    subprocess.run(["sh", "-c", "java -version || true"])

def test_a_shared_fixture_runs_javac(careless):
    pass

def test_asks_for_a_jdk():
    java_home(8)

def test_reads_a_download():
    (paths.cache() / "download").read_text()

def test_leaves_localhost():
    get_from_our_server("127.0.0.2")

def test_stays_on_localhost():
    get_from_our_server("127.0.0.1")

@pytest.mark.jvm
def test_marked():
    subprocess.run(["javac"], check=True)
    (paths.cache() / "download").read_text()
    get_from_our_server("127.0.0.2")

def test_by_its_fixture(careful):
    subprocess.run(["javac"], check=True)

@pytest.mark.hadoop
def test_needs_maven():
    pass
"""


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """On a machine with a javac that succeeds, no Maven, and a download in its cache."""
    folder = tmp_path_factory.mktemp("tiers")
    (folder / "test_it.py").write_text(SUITE)
    (folder / "hmtop").mkdir()
    (folder / "hmtop" / "download").touch()
    (tools := folder / "bin").mkdir()
    (tools / "sh").symlink_to("/bin/sh")
    (tools / "javac").write_text("#!/bin/sh\n")
    (tools / "javac").chmod(0o755)
    environment = {
        "PATH": str(tools),
        "XDG_CACHE_HOME": str(folder),
        "PYTHONPATH": str(Path(__file__).parents[1]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "COLUMNS": "300",
    }
    options = ["-p", "tests.tiers", "-v", "--tb=short", "--import-mode=importlib"]
    command = [sys.executable, "-m", "pytest", *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def test_only_a_test_that_is_marked_may_run_java_or_download(printed):
    assert dict(re.findall(r"(?m)^test_it.py::test_(\w+) ([A-Z]+)", printed)) == {
        "a_grandchild_runs_java": "FAILED",
        "a_shared_fixture_runs_javac": "ERROR",
        "asks_for_a_jdk": "FAILED",
        "reads_a_download": "FAILED",
        "leaves_localhost": "FAILED",
        "stays_on_localhost": "PASSED",
        "marked": "PASSED",
        "by_its_fixture": "PASSED",
        "needs_maven": "SKIPPED",
    }


def test_it_says_what_to_do(printed):
    assert "A quick test ran java. Use the fixture `java`, or mark" in printed
    assert "apt install maven" in printed
