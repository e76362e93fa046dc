"""A task's process, counted as YARN and the kernel count it."""

import os
import subprocess
import sys

import psutil
import pytest

from hmtop.events.jvm import Collection, Jvm, LogFact, Problem, Sample
from hmtop.sources import watched
from hmtop.sources.discovery import memory_of
from hmtop.system.cgroups import Cgroups
from hmtop.text import MIB
from tests.jvms import wait_for
from tests.sources.staged import Watcher, start_task

CONTAINER = "container_1700000000000_0001_01_000002"


def told(watcher, kind, condition=bool):
    def found():
        watcher.tasks()
        return next((each for each in watcher.events if isinstance(each, kind) and condition(each)), None)

    return wait_for(found)


def test_an_orphan_counts_by_its_session(jvms, tmp_path):
    script = f'(sleep 300 >/dev/null & echo $! > {tmp_path}/orphan); "$@"; true'
    shell = start_task(jvms, tmp_path, prefix=["bash", "-c", script, "bash"], start_new_session=True)
    orphan = psutil.Process(int((tmp_path / "orphan").read_text()))
    try:
        if orphan.ppid() != 1:
            pytest.skip("init does not adopt orphans here: run them in a container")
        with Watcher(psutil.Process(shell.pid).children()[0].pid) as watcher:
            assert told(watcher, Sample).children_rss == orphan.memory_info().rss
    finally:
        orphan.kill()


def test_a_fork_that_has_not_executed_is_not_counted_again():
    script = "import os; print(pid) if (pid := os.fork()) else None; os.read(0, 1)"
    with subprocess.Popen(
        [sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        fork = {int(parent.stdout.readline())}
        assert memory_of(fork)[0] > 0
        assert memory_of(fork, forked_from=memory_of({parent.pid})[1]) == (0, 0)


def test_a_log_that_is_held_back_gets_a_notice_and_a_dated_gc_log_is_found(jvms, tmp_path):
    (tmp_path / "syslog").touch()
    held = "-Dyarn.app.container.log.filesize=1048576", "-Dhadoop.root.logger=INFO,CLA"
    task = start_task(jvms, tmp_path, *held, f"-Xlog:safepoint,gc*:file={tmp_path}/gc-%p-%t.log").do("gc")
    with Watcher(task.pid) as watcher:
        assert "userlog.limit.kb" in told(watcher, Problem, lambda each: each.topic == "log").remedy
        assert told(watcher, Collection).kind == "full"


def test_a_cgroup_gives_the_jvms_memory_and_tells_of_the_kernels_kill(jvms, tmp_path, monkeypatch):
    task = start_task(jvms, tmp_path, env={"CONTAINER_ID": CONTAINER})
    group = tmp_path / "sys/fs/cgroup" / CONTAINER
    for path, text in {
        tmp_path / f"proc/{task.pid}/cgroup": f"0::/{CONTAINER}",
        group / "memory.max": str(600 * MIB),
    }.items():
        path.parent.mkdir(parents=True)
        path.write_text(text)
    monkeypatch.setattr(watched, "Cgroups", lambda pid: Cgroups(pid, tmp_path))
    with Watcher(task.pid) as watcher:
        jvm = told(watcher, Jvm)
        assert jvm.host_memory == jvm.container == 600 * MIB
        (group / "memory.events").write_text("oom_kill 1\n")
        os.kill(task.pid, 9)
        task.process.wait()
        assert told(watcher, LogFact, lambda fact: fact.code == "killed").text == "physical"
    assert "killed" in {alert.code for alert in watcher.monitor.snapshot().tasks[0].alerts}


def test_a_map_tells_how_much_its_process_has_read(jvms, tmp_path):
    task = start_task(jvms, tmp_path)
    with Watcher(task.pid) as watcher:
        before = told(watcher, Sample, lambda each: each.bytes_read).bytes_read
        task.do(f"thread {'x' * 100_000}")
        assert told(watcher, Sample, lambda each: (each.bytes_read or 0) >= before + 100_000)
