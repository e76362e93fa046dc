"""Do no harm. Every process here is the test's own."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from hmtop.errors import HmtopError
from hmtop.sources.attach import Attachment, Refusal
from hmtop.system.procfs import Process
from tests.jvms import java_home, wait_for
from tests.sources.attaching import (
    NOBODY,
    acting_as,
    as_root,
    jvm_of,
    litter,
    paused_at_start,
    start_as_nobody,
    stopped,
)
from tests.sources.staged import start_task


@pytest.fixture
def signalled(monkeypatch):
    """Each SIGQUIT that is sent. Surviving is not enough: a process may have inherited it as ignored."""
    sent = []

    def watched(send):
        def spy(target, number):
            sent.extend([number] * (number == signal.SIGQUIT))
            send(target, number)

        return spy

    monkeypatch.setattr(os, "kill", watched(os.kill))
    monkeypatch.setattr(signal, "pidfd_send_signal", watched(signal.pidfd_send_signal))
    return sent


@contextlib.contextmanager
def running(*command, **popen):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen) as process:
        try:
            yield process
        finally:
            process.kill()


def version_of(jvm, timeout=60):
    with Attachment(jvm) as target:
        return target.run("jcmd", "VM.version", timeout=timeout)


def refusal(pid, timeout=60):
    with pytest.raises(Refusal) as raised:
        version_of(jvm_of(pid), timeout)
    assert not litter(pid)
    return raised.value.code


def socket_of(pid):
    return Path(f"/tmp/.java_pid{pid}")


@pytest.mark.parametrize("version", [8, 11, None, 21, 25])
def test_a_ready_jvm_gets_one_signal_and_prints_nothing(jvms, signalled, version):
    puppet = jvms.start(version=version)
    assert "JDK" in version_of(jvm_of(puppet.pid))
    assert "JDK" in version_of(jvm_of(puppet.pid))
    assert len(signalled) == 1
    assert not litter(puppet.pid)
    assert puppet.process.communicate()[0] == ""


def test_a_process_that_is_no_jvm_is_never_signalled(signalled):
    with running("cat") as cat:
        assert refusal(cat.pid) == "not-jvm"
        assert (signalled, cat.poll()) == ([], None)


@pytest.mark.jvm
def test_nor_is_one_that_has_only_loaded_the_jvms_library_and_catches_the_signal(signalled):
    script = "import ctypes, signal, sys; ctypes.CDLL(sys.argv[1]); signal.signal(3, print); print(); input()"
    with running(sys.executable, "-uc", script, java_home() / "lib/server/libjvm.so") as lookalike:
        lookalike.stdout.readline()
        assert refusal(lookalike.pid) == "starting"
    assert signalled == []


def test_nor_is_the_shell_that_has_its_tasks_command_line(jvms, tmp_path, signalled):
    shell = start_task(jvms, tmp_path, prefix=["bash", "-c", '"$@"; true', "bash"])
    assert "YarnChild" in " ".join(psutil.Process(shell.pid).cmdline())
    assert refusal(shell.pid) == "not-jvm"
    assert signalled == []
    shell.do("gc")


@pytest.mark.parametrize("version", [8, None, 25])
@pytest.mark.jvm
def test_nor_is_a_jvm_that_is_still_starting(tmp_path, signalled, version):
    with paused_at_start(tmp_path, version) as (starting, pause_file):
        assert refusal(starting.pid) == "starting"
        assert signalled == []
        pause_file.unlink()
        assert starting.stdout.readline() == b"ok\n"
        assert "JDK" in version_of(jvm_of(starting.pid))


@pytest.mark.parametrize(
    ("version", "flags"),
    [(8, ["-Xrs"]), (25, ["-Xrs"]), (None, ["-XX:Flags=hidden", "-XX:-UsePerfData"])],
)
def test_nor_is_an_xrs_jvm_whose_socket_is_gone(jvms, tmp_path, signalled, version, flags):
    (tmp_path / "hidden").write_text("+ReduceSignalUsage\n")
    puppet = jvms.start(*flags, version=version, cwd=tmp_path)
    wait_for(socket_of(puppet.pid).exists)
    assert "JDK" in version_of(jvm_of(puppet.pid))
    socket_of(puppet.pid).unlink()
    assert refusal(puppet.pid) == ("xrs" if "-Xrs" in flags else "starting")
    assert signalled == []
    puppet.do("gc")


def test_nor_is_a_jvm_that_forbids_attaching(jvms, signalled):
    assert refusal(jvms.start("-XX:+DisableAttachMechanism").pid) == "disabled"
    assert signalled == []


def test_nor_is_a_process_that_has_taken_over_a_jvms_pid(jvms, signalled):
    now = jvm_of(jvms.start().pid)
    with pytest.raises(Refusal, match="another process has its PID"):
        version_of(replace(now, jvm=f"{now.host}/{now.pid}/1"))
    assert signalled == []


def test_a_jvm_that_has_ended_is_gone_even_before_it_is_reaped(jvms):
    puppet = jvms.start()
    puppet.process.kill()
    wait_for(lambda: psutil.Process(puppet.pid).status() == "zombie")
    assert refusal(puppet.pid) == "gone"


def test_a_stopped_jvm_only_times_out_and_finds_nothing_waiting(jvms, signalled):
    puppet = jvms.start()
    with stopped(puppet.pid):
        assert refusal(puppet.pid, timeout=0.2) == "stopped"
        assert int(Process(puppet.pid).status()["ShdPnd"], 16) == 0
    assert signalled == []
    assert puppet.process.communicate()[0] == ""


def test_a_jvm_that_opens_no_socket_survives_and_is_not_asked_again(jvms, tmp_path, signalled):
    (tmp_path / "hidden").write_text("+DisableAttachMechanism\n")
    puppet = jvms.start("-XX:Flags=hidden", "-XX:-UsePerfData", cwd=tmp_path)
    with pytest.raises(Refusal, match="opened no attach socket") as raised:
        version_of(jvm_of(puppet.pid), timeout=0.2)
    assert (raised.value.final, len(signalled), litter(puppet.pid)) == (True, 1, [])
    puppet.do("gc")


def test_without_pidfds_the_signal_still_reaches_the_jvm(jvms, signalled, monkeypatch):
    monkeypatch.delattr(os, "pidfd_open")
    assert "JDK" in version_of(jvm_of(jvms.start().pid))
    assert len(signalled) == 1


@pytest.mark.parametrize("kind", ["link", "pipe", "socket"])
def test_what_stands_in_for_the_socket_is_told_nothing(jvms, tmp_path, signalled, kind):
    puppet = jvms.start()
    planted = socket_of(puppet.pid)
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(planted if kind == "socket" else tmp_path / "s"))
        other.listen()
        jvms.callback(planted.unlink)
        if kind == "link":
            planted.symlink_to(tmp_path / "s")
        elif kind == "pipe":
            os.mkfifo(planted)
        assert refusal(puppet.pid) == "foreign"
        if kind == "socket":
            with other.accept()[0] as connection:
                assert connection.recv(100) == b""
    assert signalled == []


def test_a_command_that_the_jvm_refuses_is_a_message(jvms):
    with (
        Attachment(jvm_of(jvms.start().pid)) as target,
        pytest.raises(HmtopError, match="Unknown diagnostic"),
    ):
        target.run("jcmd", "No.such_command", timeout=60)


@as_root
def test_root_writes_through_no_link_in_another_users_tmp(jvms, tmp_path, signalled):
    puppet = start_as_nobody(jvms)
    planted = Path(f"/tmp/.attach_pid{puppet.pid}")
    planted.symlink_to(tmp_path / "roots-own")
    jvms.callback(planted.unlink, missing_ok=True)
    os.lchown(planted, NOBODY, NOBODY)
    with contextlib.suppress(Refusal):
        version_of(jvm_of(puppet.pid), timeout=0.2)
    assert not (tmp_path / "roots-own").exists()
    puppet.do("gc")


@as_root
def test_another_users_jvm_is_refused_to_all_but_root(jvms, signalled):
    pid = jvms.start().pid
    with acting_as(NOBODY):
        assert refusal(pid) == "permission"
    assert signalled == []
