"""What goes wrong on a node while hmtop runs. The sources', recorder's and screen's tests have more."""

import contextlib
import gc
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from hmtop.events.jvm import Collection, Sample
from hmtop.feeds.live import LiveFeed
from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from hmtop.sources.watch import Watch
from hmtop.text import MIB
from tests.commands import running
from tests.jvms import Jvms, has_ended, wait_for
from tests.recorded import VERSION_1
from tests.sources.attaching import stopped
from tests.sources.staged import Watcher, job_xml, start_task
from tests.ui.tmux import HMTOP, Terminal

SETTINGS = {"io.sort.mb": "40", "mapreduce.job.name": "joins"}
LOG = Path(__file__).parent / "formats/fixtures/tasklog/local.log"
FULL = Path("/dev/full")


@pytest.fixture(scope="module")
def bystander(java):
    with Jvms() as jvms:
        yield jvms.start("-XX:+UseSerialGC")


@pytest.fixture
def task(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    return start_task(jvms, tmp_path).do("thread SpillThread", "array 40", "gc")


@contextlib.contextmanager
def before_system_call(number, act):
    """Calls `act` just before this thread's nth request of the kernel."""
    calls = []

    def count(_frame, event, function):
        if event == "c_call" and function.__module__ in ("posix", "io", "_io") and function is not os.fspath:
            calls.append(function)
            if len(calls) == number:
                act()

    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize(("polls", "call"), [(0, 3), (0, 12), (0, 40), (5, 1), (5, 2)])
def test_a_task_killed_in_the_middle_of_a_sample(task, polls, call):
    def kill():
        task.process.kill()
        task.process.wait()

    gc.collect()  # or a file that an earlier test dropped may close during this one
    descriptors = psutil.Process().num_fds()
    with Watcher(task.pid) as watcher:
        watcher._table.scan()
        for _ in range(polls):
            watcher.tasks()
        with pytest.MonkeyPatch.context() as patch, before_system_call(call, kill):
            patch.setattr(watcher._table, "scan", lambda: None)  # its calls are about other processes
            watcher.tasks()
        assert task.process.returncode == -signal.SIGKILL
        seen = watcher.tasks()
        assert psutil.Process().num_fds() == descriptors
    assert [(each.state, each.alerts) for each in seen] in ([], [("ended", ())])
    assert all(e.old_used is None or e.old_used >= 40 * MIB for e in watcher.events if type(e) is Sample)


@pytest.mark.parametrize("written", [0, 16, 600])
def test_a_half_written_counter_file_is_read_once_it_is_whole(task, written):
    path = next(each.path for each in psutil.Process(task.pid).memory_maps() if "hsperfdata" in each.path)
    with stopped(task.pid), Path(path).open("r+b", buffering=0) as counters, Watcher(task.pid) as watcher:
        whole = counters.read()
        os.pwrite(counters.fileno(), bytes(len(whole) - written), written)
        early = [watcher.tasks()[0] for _ in range(3)]
        os.pwrite(counters.fileno(), whole, 0)
        task.process.send_signal(signal.SIGCONT)
        assert watcher.until(lambda seen: seen.old_used).verdict == "ok"
    assert {(seen.old_used, seen.verdict) for seen in early} == {(None, "unknown")}


def test_a_job_xml_that_stays_cut_is_named_and_proves_nothing(task, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS)[:70])
    task.do("array 110", "gc")
    with Watcher(task.pid) as watcher:
        seen = watcher.until(lambda seen: any(problem.topic == "settings" for problem in seen.problems))
    assert "job.xml" in next(problem.reason for problem in seen.problems if problem.topic == "settings")
    assert (seen.verdict, seen.alerts) == ("suspect", ())


def test_a_gc_log_is_followed_as_the_jvm_rotates_it(jvms, tmp_path):
    log = tmp_path / "gc.log"
    puppet = start_task(jvms, tmp_path, f"-Xlog:gc*:file={log}::filecount=9,filesize=4k")
    with Watcher(puppet.pid) as watcher:
        for number in range(1, 9):
            puppet.do("gc")
            wait_for(
                lambda n=number: watcher.tasks() and sum(type(e) is Collection for e in watcher.events) == n
            )
    assert len(list(tmp_path.glob("gc.log.*"))) >= 2


def test_a_leap_of_the_clock_is_a_gap_and_flags_nothing(task, monkeypatch):
    clock = time.time
    with Watcher(task.pid) as watcher:
        before = watcher.until(lambda seen: seen.verdict == "ok")
        monkeypatch.setattr(time, "time", lambda: clock() + 86400)
        task.do("gc")
        after = watcher.until(lambda seen: seen.last_seen > before.last_seen + 86400.2)
    assert (after.key, after.state, after.verdict, after.alerts) == (before.key, "running", "ok", ())
    assert watcher.monitor.snapshot(before.last_seen + 3600).tasks[0].verdict == "unknown"


def test_a_full_disk_stops_the_screens_recording_and_not_its_sampling(bystander, tmp_path):
    trace = tmp_path / "t.jsonl.gz"
    with LiveFeed(Watch(pids=(bystander.pid,), interval=0.05), Assumptions()) as feed:
        wait_for(lambda: feed.snapshot(None).tasks)
        feed.record(trace)
        with FULL.open("wb") as full:
            os.dup2(full.fileno(), feed._writer._file.fileno())
        (notice,) = wait_for(lambda: feed.snapshot(None).notices)
        last_seen = feed.snapshot(None).tasks[0].last_seen
        wait_for(lambda: feed.snapshot(None).tasks[0].last_seen > last_seen)
        assert ("No space left" in notice, feed.status().recording) == (True, None)
    assert load([trace], Assumptions()).summaries()[0].view.pid == bystander.pid


WRITERS = [
    ["check", VERSION_1],
    ["import", LOG, "-o", "-"],
    ["predict"],
]


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: command[0])
def test_output_to_a_full_disk_is_explained(command):
    with FULL.open("w") as full, running(*command, stdout=full) as process:
        (message,) = process.communicate()[1].splitlines()
    assert (process.returncode, "No space left" in message) == (2, True)


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: command[0])
def test_a_closed_pipe_is_no_error(command):
    reading, writing = os.pipe()
    os.close(reading)
    with running(*command, stdout=writing) as process:
        os.close(writing)
        assert (process.communicate()[1], process.returncode) == ("", 141)


@pytest.mark.parametrize(
    ("command", "number"),
    [
        (["record", "-o", "-"], signal.SIGTERM),
        (["export", "--listen", "0"], signal.SIGHUP),
        (["record", "-o", "-"], signal.SIGKILL),
    ],
)
def test_a_signal_leaves_no_child(bystander, command, number):
    flags = ["--pid", bystander.pid, "--source", "jstat", "--yarn", "off"]
    with running(*command, *flags, stdout=subprocess.DEVNULL) as process:
        (jstat,) = wait_for(psutil.Process(process.pid).children)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert wait_for(lambda: has_ended(jstat))


def test_a_hostile_job_name_and_error_stay_text_on_every_tab(jvms, tmp_path):
    name = "[b]=1+1[/x]<i>\x9b2J"
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS | {"mapreduce.job.name": name}))
    (tmp_path / "stderr").write_text(
        'Exception in thread "main" java.lang.OutOfMemoryError: [/red]\x1b]0;owned\x07\n'
        "\tat evil.Mapper.map([/b]\x1b]0;owned\x07:1)\n\tat evil.Mapper.run([@click=app.quit]:2)\nend\n"
    )
    puppet = start_task(jvms, tmp_path)
    with running("ps", "--pid", puppet.pid) as process:
        assert not {"\x1b", "\x9b"} & set(process.communicate()[0])
    with Terminal(
        f"{HMTOP} --pid {puppet.pid} --yarn off; echo ended $?; sleep 300", size=(160, 40)
    ) as terminal:
        terminal.until(name.replace("\x9b", "\ufffd"))
        terminal.until("OutOfMemoryError")
        terminal.press("2", "3", "4")
        terminal.until("ALERT")
        assert "owned" not in terminal.ask("#{pane_title}")
        terminal.press("q")
        terminal.until("ended 0")
