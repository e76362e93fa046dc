"""`hmtop demo` on a terminal, and what it leaves behind."""

import contextlib
import os
import signal
from pathlib import Path

import psutil
import pytest

from hmtop.cli.commands.demo import RECORDING
from hmtop.demo import janitor
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from tests.commands import on_terminal
from tests.jvms import command_of, has_ended, wait_for

PATIENCE = 240


@contextlib.contextmanager
def demo_leaving_nothing(tmp_path, monkeypatch, settle=0):
    """Yields the terminal, and a function that notes the processes which must be gone afterwards."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    started = []
    with on_terminal("demo") as terminal:
        yield terminal, lambda: started.extend(psutil.Process(terminal.process.pid).children(recursive=True))

    def remains():
        alive = [process for process in started if not has_ended(process)]
        counters = [path for each in started for path in Path("/tmp").glob(f"hsperfdata_*/{each.pid}")]
        return [*alive, *counters, *tmp_path.iterdir()]

    assert started
    if settle:
        wait_for(lambda: not remains(), settle)
    assert remains() == []


@pytest.mark.hadoop
@pytest.mark.timeout(3 * PATIENCE)
def test_the_leak_turns_over_and_quitting_leaves_nothing(tmp_path, monkeypatch):
    with demo_leaving_nothing(tmp_path, monkeypatch) as (terminal, note_processes):
        terminal.expect("Starting the ResourceManager", PATIENCE)
        terminal.expect(r" leak [^▲]{1,110}▲ over", PATIENCE)
        note_processes()
        (folder,) = tmp_path.glob("hmtop-demo-*")
        assert any("YarnChild" in " ".join(command_of(each)) for each in janitor.members(folder))
        assert terminal.quit() == 0


@pytest.mark.timeout(2 * PATIENCE)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.hadoop
def test_a_signal_during_start_up_leaves_nothing(tmp_path, monkeypatch, number):
    killed = number == signal.SIGKILL
    with demo_leaving_nothing(tmp_path, monkeypatch, settle=60 if killed else 0) as (
        terminal,
        note_processes,
    ):
        terminal.expect("Starting the ResourceManager", PATIENCE)
        note_processes()
        os.killpg(terminal.process.pid, number)  # the whole group, as the terminal does
        assert terminal.process.wait(60) == (-number if killed else 128 + number)


def test_without_java_it_says_so_and_plays_the_recording(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with on_terminal("demo") as terminal:
        terminal.expect(r"(?s)needs a JDK and Maven, so this plays a recording.*wordcount")
        assert terminal.quit() == 0


def test_in_the_recording_only_the_faulty_tasks_are_flagged():
    tasks = load([RECORDING], Assumptions()).summaries()
    flagged = {(task.view.job_name, task.view.diagnosis.cause) for task in tasks if task.view.alerts}
    assert flagged == {("leak", "accumulation"), ("hot-key", "hot-key")}
    assert [task.view.job_name for task in tasks if task.worst == "over"] == ["leak"]
    assert len(tasks) >= 8
    assert {(task.view.host, task.view.user) for task in tasks} == {("node1", "demo")}
