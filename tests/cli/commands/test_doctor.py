import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from hmtop.cli import hmtop
from hmtop.sources import heapreader
from hmtop.sources.checkup import DoctorFinding, check_jvms, check_machine
from tests.commands import HMTOP
from tests.jvms import java_home, wait_for
from tests.sources import attaching
from tests.sources.attaching import NOBODY, as_root
from tests.sources.staged import ATTEMPT, start_task


@pytest.fixture(autouse=True)
def no_wait_for_counters(monkeypatch):
    """These JVMs have all finished starting."""
    monkeypatch.setattr(heapreader, "_PATIENCE", 0)


def troubles(pid):
    """By topic, each cause with its remedy."""
    (subject,) = check_jvms([pid])
    return {each.topic: f"{each.text}. {each.remedy}" for each in subject.findings if each.remedy}


def doctor(*arguments):
    result = CliRunner().invoke(hmtop, ["doctor", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_a_healthy_task_is_left_untouched_and_its_shell_is_told_apart(jvms, tmp_path):
    (tmp_path / "job.xml").write_text("<configuration/>")
    (tmp_path / "syslog").touch()
    shell = start_task(jvms, tmp_path, prefix=["bash", "-c", '"$@"; true', "bash"])
    (task,) = psutil.Process(shell.pid).children()
    text = " ".join(doctor("--pid", shell.pid, "--pid", task.pid).split())
    assert "with which JMX starts" in text
    assert f"never signalled Use PID {task.pid}." in text
    assert "!" not in text.partition(f"PID {task.pid} {ATTEMPT}")[2]
    assert "attach safe, so JMX" in text
    assert not Path(f"/tmp/.java_pid{task.pid}").exists()


@as_root
def test_inside_a_container_it_says_so_and_lists_every_jvm_there(jvms):
    _, pid = attaching.start_in_container(jvms)
    inside = [shutil.which("nsenter"), "--pid", "--target", str(pid), shutil.which("unshare"), "--mount-proc"]
    found = json.loads(
        subprocess.check_output([*inside, *HMTOP, "doctor", "--json"], env={"PATH": "/nowhere"})
    )
    machine = {each["topic"]: each for each in found["machine"]}
    assert "--pid=host" in machine["container"]["remedy"]
    assert machine["java"]["text"] == "none in JAVA_HOME or on PATH"
    (subject,) = found["processes"]
    assert (subject["pid"], subject["findings"][0]["topic"]) == (1, "listed")


@as_root
def test_a_proc_that_hides_other_users():
    hidden = attaching.unshared("mount -t proc -o hidepid=2 proc /proc", "--mount", "--pid", "--fork")
    script = f"import os, hmtop.sources.checkup as c; os.seteuid({NOBODY}); os.environ['PATH'] = ''"
    output = subprocess.check_output([*hidden, sys.executable, "-c", f"{script}; print(c.check_machine())"])
    assert b"only their own JVMs" in output
    assert b"hidepid" in output


def test_what_is_no_jvm(jvms):
    cat = psutil.Process(jvms.start().do("spawn cat").pid).children()[0]
    assert "not a JVM" in troubles(cat.pid)["process"]
    assert "no such process" in troubles(2**31 - 1)["process"]


@pytest.mark.parametrize(
    ("version", "flag", "topic", "text"),
    [
        (None, "-XX:-UsePerfData", "counters", "Drop that flag"),
        (None, "-XX:+PerfDisableSharedMem", "counters", "PerfDisableSharedMem"),
        (None, "-XX:+DisableAttachMechanism", "attach", "Remove the flag"),
        (25, "-XX:+UseSerialGC", "stale", "only when it collects"),
    ],
)
def test_flags_that_stand_in_the_way(jvms, version, flag, topic, text):
    found = troubles(jvms.start(flag, version=version).pid)
    assert list(found) == [topic]
    assert text in found[topic]


def test_a_cleaner_has_deleted_the_counters_and_an_xrs_jvms_socket(jvms):
    pid = jvms.start("-Xrs").pid
    wait_for(Path(f"/tmp/.java_pid{pid}").exists)
    assert troubles(pid) == {}
    for path in (Path(f"/tmp/.java_pid{pid}"), *Path("/tmp").glob(f"hsperfdata_*/{pid}")):
        path.unlink()
    found = troubles(pid)
    assert "hsperfdata file is missing" in found["counters"]
    assert "-Xrs and its attach socket is gone" in found["attach"]


def test_a_jvm_that_is_starting_or_stopped(jvms, tmp_path):
    with attaching.paused_at_start(tmp_path) as (starting, _):
        assert "still starting" in troubles(starting.pid)["attach"]
    pid = jvms.start().pid
    with attaching.stopped(pid):
        assert "kill -CONT" in troubles(pid)["attach"]


def test_a_log_that_cannot_be_read(jvms, tmp_path):
    pid = start_task(jvms, tmp_path).pid
    assert f"{tmp_path}/syslog: No such file" in troubles(pid)["log"]
    os.mkfifo(tmp_path / "syslog")
    assert "not a regular file" in troubles(pid)["log"]


def test_a_jre_on_either_side(jvms, tmp_path_factory, monkeypatch):
    home = attaching.bare_runtime(tmp_path_factory)
    assert "jdk.management.agent" in troubles(jvms.start(home=home).pid)["attach"]
    monkeypatch.setenv("JAVA_HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/bin")
    assert check_machine()[-1].text == "a JRE, without jstat or the attach tools"
    assert "Install a JDK" in check_machine()[-1].remedy


@pytest.mark.jvm
def test_a_jdk_that_is_too_old_for_jpype(monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(java_home(8)))
    assert "too old" in check_machine()[-1].text


@as_root
def test_a_jvm_in_a_container(jvms):
    (subject,) = check_jvms([attaching.start_in_container(jvms)[1]])
    assert (
        DoctorFinding("container", "it has its own PIDs, files, network, and is PID 1 there")
        in subject.findings
    )
    assert not any(each.remedy for each in subject.findings)


@as_root
def test_another_users_jvm_as_root_and_as_a_third_user(jvms):
    pid = attaching.start_as_nobody(jvms).pid
    assert troubles(pid) == {}
    with attaching.acting_as(NOBODY - 1):
        found = troubles(pid)
    assert "Run hmtop as nobody or as root" in found["counters"]
    assert "another user" in found["attach"]
