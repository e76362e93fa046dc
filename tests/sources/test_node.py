import gc
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import msgspec
import psutil
import pytest

from hmtop.errors import HmtopError
from hmtop.events.jvm import Sample
from hmtop.monitor.monitor import Monitor
from hmtop.text import MIB
from tests.jvms import puppet_classes, wait_for
from tests.sources.attaching import as_root
from tests.sources.staged import ATTEMPT, Watcher, job_xml, start_task

SETTINGS = {
    "io.sort.mb": "${small}",
    "small": "40",
    "mapreduce.job.name": "joins",
    "mapreduce.job.reduces": "1",
}


def log(folder, *messages, name="syslog"):
    with (folder / name).open("a") as file:
        for message in messages:
            stamp = time.strftime("%Y-%m-%d %H:%M:%S,000")
            file.write(f"{stamp} INFO [main] org.apache.hadoop.mapred.{message}\n")


def test_a_task_is_found_once_with_no_flags_and_counts_its_shell_and_children(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    shell = start_task(jvms, tmp_path, prefix=["bash", "-c", '"$@"; true', "bash"]).do("spawn cat")
    bystander = jvms.start()
    tree = [psutil.Process(shell.pid), *psutil.Process(shell.pid).children(recursive=True)]
    with Watcher() as watcher:
        task = watcher.until(lambda task: task.pid == tree[1].pid and task.rss)
        pids = {task.pid for task in watcher.tasks()}
    assert not pids & {shell.pid, bystander.pid}
    assert (task.attempt, task.name, task.kind, task.job_name) == (ATTEMPT, "m_000003_0", "map", "joins")
    assert 40 * MIB < task.predicted_resident < 60 * MIB
    assert task.rss == pytest.approx(sum(process.memory_info().rss for process in tree), abs=MIB)


def test_a_hadoop_1_child_has_its_settings_above_its_folder(jvms, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    arguments = ["127.0.0.1", "1", ATTEMPT, str(tmp_path), "7"]
    puppet = jvms.start(main="org.apache.hadoop.mapred.Child", args=arguments, cwd=tmp_path / "work")
    log(tmp_path, "MapTask: io.sort.mb = 40", "MapTask: data buffer = 31876710/39845888")
    with Watcher(puppet.pid) as watcher:
        task = watcher.until(lambda task: task.phase == "map_spill")
        inputs = watcher.monitor.summary(task.key).inputs
    assert (task.job_name, inputs.hadoop) == ("joins", "1")


def test_one_sample_proves_over_after_a_full_collection(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    puppet = start_task(jvms, tmp_path).do("array 40", "thread SpillThread", "hold 80", "gc")
    with Watcher(puppet.pid) as watcher:
        (task,) = watcher.tasks()
    assert (task.phase, task.verdict) == ("map_spill", "over")
    assert [alert.code for alert in task.alerts] == ["over-resident"]


def test_secrets_reach_no_event(jvms, tmp_path):
    secret = {"fs.s3a.secret.key": "hunter2", "mapreduce.map.java.opts": "-Xmx256m -Dpassword=hunter2"}
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS | secret))
    log(tmp_path, "YarnChild: token hunter2")
    puppet = start_task(
        jvms, tmp_path, "-Dpassword=hunter2", "-XX:OnError=curl hunter2", env={"KEY": "hunter2"}
    )
    with Watcher(puppet.pid) as watcher:
        watcher.until(lambda task: task.job_name)
    assert b"hunter2" not in msgspec.json.encode(watcher.events)


def test_a_half_written_job_xml_is_read_when_it_is_whole(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS)[:70])
    puppet = start_task(jvms, tmp_path)
    with Watcher(puppet.pid) as watcher:
        assert watcher.tasks()[0].job_name == ""
        (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
        assert watcher.until(lambda task: task.job_name).problems == ()


def test_logs_are_followed_through_rotation_and_explain_the_ending(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    log(tmp_path, "MapTask: soft limit at 33554432")
    puppet = start_task(jvms, tmp_path)
    with Watcher(puppet.pid) as watcher:
        watcher.until(lambda task: task.phase == "map_spill")
        (tmp_path / "syslog").rename(tmp_path / "syslog.1")
        log(tmp_path, "MapTask: Starting flush of map output", "Merger: Merging 2 sorted segments")
        watcher.until(lambda task: task.phase == "merge")
        (tmp_path / "syslog").write_text("")
        watcher.tasks()
        log(tmp_path, f"Task: Task '{ATTEMPT}' done.")
        puppet.stop()
        assert watcher.until(lambda task: task.state == "ended").ending == "done"


def test_a_task_killed_without_a_word_has_an_unknown_ending_and_leaves_nothing_open(jvms, tmp_path):
    log(tmp_path, "MapTask: soft limit at 33554432")
    puppet = start_task(jvms, tmp_path)
    with Watcher(puppet.pid) as watcher:
        gc.collect()  # or a file that an earlier test dropped may close during this one
        before = psutil.Process().num_fds()
        watcher.until(lambda task: task.old_used is not None)
        puppet.process.kill()  # and not reaped, so it lingers as a zombie
        task = watcher.until(lambda task: task.state == "ended")
        assert psutil.Process().num_fds() == before
    assert (task.ending, task.alerts) == ("unknown", ())


def test_a_recording_that_starts_late_learns_the_same_from_the_preamble(jvms, tmp_path):
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    log(tmp_path, "MapTask: soft limit at 33554432")
    puppet = start_task(jvms, tmp_path).do("array 40", "gc")
    with Watcher(puppet.pid) as watcher:
        live = watcher.until(lambda task: task.phase == "map_spill")
        late = Monitor()
        late.feed_all(watcher.preamble())
        late.feed_all(watcher.poll())
    (task,) = late.snapshot().tasks
    assert (task.phase, task.line, task.verdict) == (live.phase, live.line, "ok")


def test_time_does_not_run_backwards_when_the_clock_does(jvms, monkeypatch):
    puppet = jvms.start()
    with Watcher(puppet.pid) as watcher:
        watcher.until(lambda task: task.old_used is not None)
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now - 3600)
        wait_for(lambda: watcher.tasks() and len(watcher.events) > 6)
    samples = [event for event in watcher.events if isinstance(event, Sample)]
    assert [sample.t for sample in samples] == sorted({sample.t for sample in samples})
    assert samples[-1].uptime - samples[0].uptime < 600


def test_a_pid_that_is_no_jvm_is_refused():
    with pytest.raises(HmtopError, match="not a JVM"):
        Watcher(os.getpid())


@as_root
def test_a_task_in_its_own_pid_and_mount_namespaces_is_read(jvms, tmp_path):
    if subprocess.run(["unshare", "--pid", "--fork", "--mount", "true"]).returncode:
        pytest.skip("namespaces are not allowed: run them as root, with CAP_SYS_ADMIN")
    (tmp_path / "job.xml").write_text(job_xml(SETTINGS))
    shutil.copytree(puppet_classes(), tmp_path / "classes")  # the mount may hide the cache
    private_tmp = ["sh", "-c", 'mount -t tmpfs none /tmp && cp -r classes /tmp && exec "$@"', "sh"]
    prefix = ["unshare", "--pid", "--fork", "--mount-proc", *private_tmp]
    outer = start_task(jvms, tmp_path, "-cp", "/tmp/classes", prefix=prefix)
    outer.do("array 30", "gc")
    (inner,) = psutil.Process(outer.pid).children()
    with Watcher(inner.pid) as watcher:
        task = watcher.until(lambda task: task.old_used)
    assert task.old_used >= 30 * MIB
    assert task.job_name == "joins"


@as_root
def test_another_users_files_can_neither_hang_root_nor_show_it_other_files(jvms, monkeypatch):
    from tests import jvms as module

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(module.puppet_classes(), folder / "classes")
        monkeypatch.setattr(module, "puppet_classes", lambda: folder / "classes")
        os.chown(folder, 65534, 65534)
        (folder / "private.xml").write_text(job_xml({"mapreduce.job.name": "root's own"}))
        (folder / "job.xml").symlink_to(folder / "private.xml")
        os.mkfifo(folder / "syslog")
        (folder / "stdout").symlink_to("/dev/zero")
        puppet = start_task(jvms, folder, user=65534, group=65534)
        with Watcher(puppet.pid) as watcher:
            task = watcher.until(lambda task: len(task.problems) == 2)
        puppet.stop()
    assert task.old_used is not None
    assert task.job_name == ""
    assert any("does not belong to the JVM's user" in problem.reason for problem in task.problems)
