"""The probe on real interpreters. This process stands where the JVM does."""

import contextlib
import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hmtop.probe import process
from hmtop.probe.family import WorkerGroup
from hmtop.probe.lines import lines_before
from hmtop.sources.plugin_jar import plugin_jar
from hmtop.text import MIB

WORKER = Path(__file__).with_name("worker.py")
PYTHONS = [sys.executable, *os.environ.get("HMTOP_TEST_PYTHONS", "").split()]
_FOUND = [*Path.home().glob(".pyenv/versions/3.*/bin/python"), *Path("/usr/bin").glob("python3")]
INSTALLED = [pytest.param(str(python), marks=pytest.mark.slow) for python in sorted(_FOUND)]


def site_of(function):
    lines = WORKER.read_text().splitlines()
    number = next(number for number, line in enumerate(lines, 1) if line.endswith(f"# {function}"))
    return f"{function} at worker.py:{number}"


@contextlib.contextmanager
def started(*command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, env={"LC_ALL": "C.UTF-8"}, **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


def watched(function, calls, python=sys.executable, lend=None):
    family = WorkerGroup(os.getpid(), lend)
    with started(python, WORKER, function, str(calls)) as worker, contextlib.closing(family):
        worker.stdout.readline()
        family.consider([worker.pid])
        worker.stdin.write(b"\n")
        while not select.select([worker.stdout], [], [], 0.02)[0]:
            family.poll()
        family.poll()
        return family.largest


@pytest.mark.parametrize("python", PYTHONS + INSTALLED)
def test_a_brief_call_that_holds_the_gil_is_named_and_none_of_its_values(python):
    largest = watched("holds_the_gil", 1, python)
    assert (largest["site"], largest["ended"]) == (site_of("holds_the_gil"), "freed")
    assert 200 * MIB < largest["peak"] < 430 * MIB
    assert "hunter2" not in json.dumps(largest)


@pytest.mark.parametrize("python", PYTHONS)
def test_a_comprehension_goes_by_its_function_in_any_alphabet(python):
    assert watched("groesse", 1, python)["site"] == site_of("größe")


@pytest.mark.parametrize("python", PYTHONS)
def test_a_leak_spreads_over_calls_and_its_line_is_not_where_the_time_goes(python):
    largest = watched("leaks", 60, python)
    assert largest["site"] == site_of("leaks")
    assert largest["calls"] >= 4 and 2 * largest["largest_call"] < largest["grown"]


def test_what_is_loaded_once_rises_in_one_call_and_stays_through_others():
    largest = watched("keeps", 12)
    assert (largest["site"], largest["calls"], largest["ended"]) == (site_of("keeps"), 1, "")
    assert largest["kept"] >= 2


@pytest.fixture
def yama(monkeypatch):
    """The kernel refuses the probe, as it does any process that is no ancestor. Gives an ancestor's reads."""
    allowed = os.open

    def refusing(path, *flags, **more):
        if str(path).endswith("/mem"):
            raise PermissionError
        return allowed(path, *flags, **more)

    def lend(pid, address, length):
        with os.fdopen(allowed(f"/proc/{pid}/mem", os.O_RDONLY), "rb") as memory:
            return os.pread(memory.fileno(), length, address)

    monkeypatch.setattr(process.os, "open", refusing)
    return lend


def test_a_probe_that_is_refused_reads_through_the_jvm(yama):
    assert watched("keeps", 3, lend=yama)["site"] == site_of("keeps")


def test_with_no_way_to_the_stack_memory_is_still_measured(yama):
    largest = watched("keeps", 3)
    assert (largest["site"], largest["peak"] // (100 * MIB)) == ("", 3)


def test_pages_that_forks_share_count_once():
    """The parent takes a name of its own, since one that has this process's would pass for a second JVM."""
    forks = (
        "import os, pathlib; pathlib.Path('/proc/self/comm').write_text('parent');"
        "block = b'x' * (200 << 20); os.fork() or print(os.getpid(), flush=True); input()"
    )
    with (
        started(sys.executable, "-c", forks) as parent,
        contextlib.closing(WorkerGroup(os.getpid())) as family,
    ):
        family.consider([parent.pid, int(parent.stdout.readline())])
        family.poll()
        assert len(family.members) == 2 and 200 * MIB < family.total < 250 * MIB
        parent.stdin.write(b"\n\n")
        parent.kill()
        parent.stdin.close()
        while family.members:
            family.poll()
            time.sleep(0.01)
        assert (family.total, family.largest["ended"]) == (0, "exited")


@pytest.mark.parametrize("python", PYTHONS + INSTALLED)
@pytest.mark.jvm
def test_it_runs_from_the_jar_and_ends_with_the_jvm(python):
    start = f"import sys; sys.path.append('{plugin_jar()}'); import hmtop_probe.for_plugin as p; p.main(1)"
    ended = subprocess.run([python, "-I", "-S", "-B", "-c", start], input=b"", capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"memory 0 0\n", b"")


def test_every_instruction_of_a_long_function_has_the_line_that_python_gives():
    code = subprocess.Popen.__init__.__code__
    lines = {at: line for start, end, line in code.co_lines() if line for at in range(start, end, 2)}
    found = {at: code.co_firstlineno + lines_before(code.co_linetable, at, 11) for at in lines}
    assert found == lines and len(lines) > 300
